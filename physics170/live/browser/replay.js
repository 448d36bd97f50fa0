// Play a recording. REEL is what recording.py's `reel` made, in base 64.

const zipped = new Blob([Uint8Array.from(atob(REEL), (letter) => letter.charCodeAt(0))]);
const reel = await new Response(zipped.stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
let place = new Uint8Array(reel).indexOf(10) + 1;
const { frames, lengths } = JSON.parse(new TextDecoder().decode(reel.slice(0, place)));
const buffers = lengths.map((length) => reel.slice(place, (place += length)));

const [play, scrubber, full] = ["play", "scrubber", "full"].map((id) => document.getElementById(id));
const stage = newStage(document.querySelector(".p170-screen"));
const last = (scrubber.max = frames.length - 1);
let [playing, visible, timer] = [false, false];

async function unpacked(k) {
  const frame = structuredClone(frames[k]);
  for (const shape of frame.states.flatMap((panel) => panel.shapes)) {
    shape.data = buffers[shape.data];
    if (shape.kind === "drawing") shape.bitmap = await createImageBitmap(new Blob([shape.data]));
  }
  for (const { shapes, box: [left, right, bottom, top] } of frame.charts) {
    const fraction = (x, k) => (k % 2 ? (x - top) / (bottom - top) : (x - left) / (right - left));
    for (const shape of shapes) shape.data = Float32Array.from(new Float64Array(buffers[shape.data]), fraction).buffer;
  }
  return frame;
}

// Show a frame, and book the next.
async function go(k = +scrubber.value) {
  scrubber.value = k;
  playing &&= k < last;
  play.textContent = playing ? "Pause" : "Play";
  clearTimeout(timer);
  if (playing && visible) timer = setTimeout(go, 1000 * (frames[k + 1].time - frames[k].time), k + 1);
  const frame = await unpacked(k);
  if (k === +scrubber.value && stage.clientWidth) show(stage, frame, true);
  for (const panel of frame.states) panel.shapes[0].bitmap?.close();
}

play.onclick = () => ((playing = !playing), go(+scrubber.value === last ? 0 : undefined));
scrubber.oninput = () => ((playing = false), go());
full.hidden = !document.fullscreenEnabled;
full.onclick = () => fillScreen(stage.closest(".p170"));
onkeydown = (event) => {
  const button = { " ": play, f: full }[event.key];
  if (button && !(event.ctrlKey || event.metaKey || event.altKey)) (event.preventDefault(), button.click());
};

const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => (document.documentElement.setAttribute("theme", dark.matches ? "dark" : "light"), go());
playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
scrubber.value = playing ? 0 : last;
dark.onchange();
new ResizeObserver(() => go()).observe(stage);
new IntersectionObserver((entries) => ((visible = entries.at(-1).intersectionRatio > 0.3), go()), {
  threshold: 0.4,
}).observe(stage);
