// Lay a frame out: a captioned canvas for each state and each chart, and lines of status.

function add(parent, tag, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

function newStage(screen) {
  const stage = add(screen, "div", "p170-stage");
  for (const part of ["states", "charts", "status"]) add(stage, "div", `p170-${part}`);
  return stage;
}

function fillScreen(root) {
  if (document.fullscreenElement) document.exitFullscreen();
  else root.requestFullscreen?.().catch(() => {}); // A page inside a frame may not be allowed to.
}

// Keep one child of `parent` for each item, making and removing them only as needed.
function match(parent, items, make, update) {
  while (parent.children.length > items.length) parent.lastChild.remove();
  items.forEach((item, k) => update(parent.children[k] ?? make(parent), item, k));
}

// Words are only ever text, whoever wrote them.
function write(element, words) {
  // Long captions shrink to fit. They do not grow back for a digit or two, which would flicker.
  const letters = words.reduce((sum, [text]) => sum + text.length + 1.5, 0);
  if (!(letters <= element.letters && letters > element.letters - 8)) {
    element.style.setProperty("--letters", (element.letters = letters));
  }
  match(element, words, (parent) => add(parent, "span"), (span, [text, color]) => {
    const node = span.firstChild ?? span.appendChild(new Text());
    if (node.data !== text) node.data = text;
    if (span.dataset.color !== color) span.style.color = `var(--${(span.dataset.color = color)})`;
  });
}

function newFigure(parent) {
  const figure = add(parent, "figure");
  add(figure, "figcaption");
  add(figure, "canvas").setAttribute("role", "img");
  return figure;
}

function newStatus(parent) {
  const line = add(parent, "div");
  add(line, "p");
  add(line, "div", "p170-gauge").title = "A move is accepted if the random number falls in the green";
  return line;
}

// A blank canvas with a pixel for each of the screen's.
function blank(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((length) =>
    Math.round(length * devicePixelRatio),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const ctx = canvas.getContext("2d");
  ctx.clearRect(0, 0, width, height);
  return ctx;
}

function paintState(canvas, panel, pen) {
  const ctx = blank(canvas);
  const w = Math.floor(Math.min(canvas.width, canvas.height * panel.ratio));
  const h = Math.floor(w / panel.ratio);
  const area = { x: Math.floor((canvas.width - w) / 2), y: 0, w, h };
  ctx.fillStyle = pen.color("panel");
  ctx.fillRect(area.x, area.y, w, h);
  paint(ctx, panel.shapes, area, pen);
  Object.assign(canvas, { area, box: panel.box }); // For the pointer.
  canvas.ariaLabel = panel.caption[0][0];
}

const UNITS = [[1e9, "G"], [1e6, "M"], [1e3, "k"]];

// Round values between low and high, with their labels: about `count` of them, and at least two.
function ticks(low, high, count) {
  const rough = (high - low) / Math.max(count, 2);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const fits = (step) => Math.floor(high / step) > Math.ceil(low / step);
  const step = [10, 5, 2, 1, 0.5].map((k) => k * unit).find((s) => s < 1.8 * rough && fits(s));
  const top = Math.max(Math.abs(low), Math.abs(high));
  const [scale, suffix] = UNITS.find(([s]) => top >= Math.max(s, 1e4) && top < 1e4 * s) ?? [1, ""];
  const found = [];
  for (let k = Math.ceil(low / step); k * step <= high && found.length < 12; k++) {
    const number = +((k * step) / scale).toPrecision(9);
    const text = number && (top < 1e-3 || top > 1e13) ? number.toExponential() : `${number}`;
    found.push([(k * step - low) / (high - low), text.replace("-", "−") + (k ? suffix : "")]);
  }
  return found;
}

function paintChart(canvas, panel, pen, labelled) {
  const ctx = blank(canvas);
  const { em } = pen;
  const [left, right, bottom, top] = panel.box;
  const [x, y] = [3.3 * em, 0.2 * em];
  const area = { x, y, w: canvas.width - x - em, h: canvas.height - y - (labelled ? 2.3 : 0.3) * em };
  Object.assign(ctx, { font: pen.font(0.85 * em), textBaseline: "middle", textAlign: "right" });
  const fill = (color) => ((ctx.fillStyle = pen.color(color)), ctx);
  fill("panel").fillRect(x, y, area.w, area.h);
  for (const [along, text] of ticks(bottom, top, area.h / (2.2 * em))) {
    const level = Math.round(y + (1 - along) * area.h);
    fill("grid").fillRect(x, level, area.w, 1);
    fill("soft").fillText(text, x - 0.35 * em, Math.max(level, 0.45 * em), x - 0.4 * em);
  }
  ctx.textAlign = "center";
  for (const [along, text] of ticks(left, right, area.w / (6 * em))) {
    fill("grid").fillRect(Math.round(x + along * area.w), y, 1, area.h);
    if (labelled) fill("soft").fillText(text, x + along * area.w, y + area.h + 0.75 * em);
  }
  if (labelled) fill("soft").fillText("moves tried", x + area.w / 2, y + area.h + 1.75 * em);
  ctx.save();
  ctx.beginPath();
  ctx.rect(x, y, area.w, area.h);
  ctx.clip();
  paint(ctx, panel.shapes, area, pen);
  ctx.restore();
  canvas.ariaLabel = `${panel.caption[0][0]} against moves tried`;
}

function show(stage, frame, withCharts) {
  const [states, charts, status] = stage.children;
  const stacked = frame.states.length > 1 || frame.states[0].ratio > 2.1;
  stage.classList.toggle("p170-stacked", stacked);
  stage.style.setProperty("--ratio", frame.states[0].ratio);
  for (const [parent, panels] of [[states, frame.states], [charts, frame.charts]]) {
    match(parent, panels, newFigure, (figure, panel) => write(figure.firstChild, panel.caption));
  }
  match(status, frame.status, newStatus, (line, { caption, gauge }) => {
    write(line.firstChild, caption);
    line.lastChild.style = gauge ? `--chance:${gauge[0]};--random:${gauge[1]}` : "display:none";
  });

  const style = getComputedStyle(stage);
  const colors = {};
  const pen = {
    em: parseFloat(style.fontSize) * devicePixelRatio,
    font: (size) => `${size}px ${style.fontFamily}`,
    color: (name) => (colors[name] ??= style.getPropertyValue(`--${name}`).trim()),
  };
  for (const { firstChild: caption } of charts.children) {
    const needed = (0.55 * caption.letters * pen.em) / devicePixelRatio;
    caption.classList.toggle("p170-two-lines", needed > caption.clientWidth);
  }
  frame.states.forEach((panel, k) => paintState(states.children[k].lastChild, panel, pen));
  if (!withCharts) return;
  frame.charts.forEach((panel, k) =>
    paintChart(charts.children[k].lastChild, panel, pen, stacked || k === frame.charts.length - 1),
  );
}
