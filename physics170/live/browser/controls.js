// The buttons, the menu and the sliders. The kernel says which apply, and what they show.

const DIALS = ["T", "alpha", "steps", "h", "speed", "size"];
const dial = (name) => `
<div class="p170-${name}" hidden>
  <span aria-hidden="true"></span><input name="${name}" aria-label="${name}" type="range">
</div>`;
const CONTROLS = `
<div class="p170-buttons">
  <button name="run" class="p170-run" title="Key: Space">Run</button>
  <button name="step" class="p170-step" title="Key: S">Step</button>
  <button name="reset" class="p170-reset" title="Key: R">Reset</button>
  <button name="hold" class="p170-hold" title="Key: H" hidden>Hold T</button>
  <label class="p170-moves" hidden>moves <select name="moves" aria-label="moves"></select></label>
  <button class="p170-full" title="Key: F">Full screen</button>
</div>
<div class="p170-dials">${DIALS.map(dial).join("")}</div>`;

// Touch the page only where it differs.
const put = (node, key, value) => `${node[key]}` === `${value}` || (node[key] = value);

// Show what the kernel says. A slider or menu is moved only if it is `free`.
function follow(root, controls, free) {
  for (const name of ["run", "hold", "moves", ...DIALS]) {
    const control = root.querySelector(`.p170-${name}`);
    put(control, "hidden", !controls[name]);
    if (control.hidden) continue;
    const { label, options, max, mark, value } = controls[name];
    const input = control.querySelector("input, select");
    if (label) put(control.querySelector("span") ?? control, "textContent", label);
    if (options) match(input, options, () => add(input, "option"), (option, text) => put(option, "text", text));
    if (DIALS.includes(name)) {
      put(input, "max", max);
      put(input, "ariaValueText", label); // Or a screen reader would say the number of the rung.
    }
    if (control.classList.toggle("p170-critical", mark >= 0)) control.style.setProperty("--mark", mark / max);
    if (input && free(input)) put(input, "value", value);
  }
}
