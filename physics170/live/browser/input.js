// The pointer, the keyboard and full screen.

const BUTTONS = { " ": "run", s: "step", r: "reset", h: "hold", f: "full" };
const NUDGES = {
  arrowup: ["T", 1],
  arrowdown: ["T", -1],
  arrowright: ["speed", 1],
  arrowleft: ["speed", -1],
};
const OWN_KEYS = { button: /^ $/, input: /^arrow/, select: /^( |arrow.*)$/ };

// Where on a state's canvas the pointer is, in the picture's own coordinates.
function locate(canvas, event) {
  const { area, box } = canvas;
  const bounds = canvas.getBoundingClientRect();
  const scale = canvas.width / bounds.width;
  const u = ((event.clientX - bounds.left) * scale - area.x) / area.w;
  const v = ((event.clientY - bounds.top) * scale - area.y) / area.h;
  return {
    xy: [box[0] + u * (box[1] - box[0]), box[3] + v * (box[2] - box[3])],
    reach: ((8 * scale) / area.w) * (box[1] - box[0]),
    inside: u >= 0 && u <= 1 && v >= 0 && v <= 1,
  };
}

// Returns the hand: the slider that it holds, whether it has just touched the demo,
// and its deeds that are yet to be sent.
function listen(root, stage, wake, signal) {
  const on = (target, type, act) => target.addEventListener(type, act, { signal, capture: true });
  const hand = { held: null, poked: false, deeds: [] };
  let pressed, canvas, last;
  root.tabIndex = -1; // Or a click on a blank would give the keyboard to the notebook.

  const act = (...deed) => (hand.deeds.push(deed), wake());
  function slide({ name, value }) {
    if (hand.deeds.at(-1)?.[0] === name) hand.deeds.pop(); // So that a slow kernel keeps up.
    act(name, +value);
  }

  on(root, "pointerdown", (event) => {
    pressed = event.target;
    hand.held = pressed.closest("input");
    hand.poked = true; // Even a paused demo should find out if nobody is listening.
    wake();
    if (event.button || !event.target.matches(".p170-states canvas")) return;
    const { xy, reach, inside } = locate(event.target, event);
    if (!inside) return;
    [canvas, last] = [event.target, xy];
    act("touch", xy, xy, reach, true);
  });
  on(window, "pointermove", (event) => {
    if (!canvas) return;
    const { xy, reach } = locate(canvas, event);
    const waiting = hand.deeds.at(-1);
    if (waiting?.[0] === "touch" && !waiting[4]) waiting[2] = xy; // Lengthen it, for the same reason.
    else act("touch", last, xy, reach, false);
    last = xy;
  });
  // Wherever a press lands, the demo takes the keyboard. An open menu needs it for a moment.
  const focus = () => ((pressed = null), stage.focus({ preventScroll: true }));
  for (const type of ["pointerup", "pointercancel"]) {
    on(window, type, () => {
      if (pressed && !pressed.closest("select")) setTimeout(focus); // After the click.
      if (hand.held) wake(); // Its handle may have to catch up.
      canvas = hand.held = null;
    });
  }

  // A new size starts the run again, so it waits until its slider is let go.
  on(root, "input", ({ target }) => ["size", "moves"].includes(target.name) || slide(target));
  on(root, "change", ({ target }) => {
    if (target.name === "size") slide(target);
    if (target.name === "moves") act("moves", target.value);
    if (pressed) focus();
  });
  on(root, "click", ({ target }) => {
    const button = target.closest("button");
    if (button?.name) act(button.name);
    else if (button) fillScreen(root);
  });

  function nudge(name, rungs) {
    const input = root.querySelector(`[name=${name}]`);
    const before = input.value;
    input.stepUp(rungs);
    if (input.offsetParent && input.value !== before) slide(input);
  }

  on(window, "keydown", (event) => {
    if (event.key === "Tab") pressed = null;
    if (!root.contains(event.target)) return;
    // To Jupyter a plain letter means "cut this cell", or worse. Shift+Enter and the like go through.
    const plain = !(event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter"));
    event.target.toggleAttribute("data-lm-suppress-shortcuts", plain);
    const key = plain && event.key.toLowerCase();
    // A control that was reached without the pointer keeps its own keys.
    if (!pressed && OWN_KEYS[event.target.localName]?.test(key)) return;
    const button = root.querySelector(`.p170-${BUTTONS[key]}`);
    if (button) button.offsetParent && button.click();
    else if (NUDGES[key]) nudge(...NUDGES[key]);
    else if (key !== "escape") return;
    else if (document.fullscreenElement) document.exitFullscreen();
    else (event.target.blur(), root.closest(".jp-Cell")?.focus({ preventScroll: true }));
    event.preventDefault();
    event.stopPropagation();
  });
  return hand;
}
