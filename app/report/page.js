// Keeps the modelled figures in step with the two controls.
"use strict";

const projections = JSON.parse(document.getElementById("projections").textContent);
const controls = ["bandwidth", "latency"].map((id) => document.getElementById(id));

// As replay() in scheduler/journal.cpp.
function replay(input, bandwidth, latency) {
  const [PACK, TRANSFER, COMPUTE, UNPACK, WAIT] = [1, 2, 3, 4, 5];
  const done = [0];
  let host = 0;
  let device = 0;
  for (let [kind, seconds, bytes, queued] of input.operations) {
    if (kind === WAIT) {
      const ready = done[Math.min(queued, done.length - 1)];
      if (ready > host) host = ready + input.wait;
      continue;
    }
    if (kind === TRANSFER) seconds = latency + bytes / bandwidth;
    if (kind === PACK) seconds = (4 * bytes) / input.deviceRate;
    if (kind === UNPACK) seconds = (4 * bytes) / input.hostRate;
    if (kind === COMPUTE || kind === UNPACK) {
      if (input.sharesCores && device > host) device += seconds;
      host += seconds;
    } else {
      done.push((device = Math.max(device, host) + seconds));
    }
  }
  return Math.max(host, device);
}

function timeText(seconds) {
  const [scale, unit] = seconds >= 0.9995 ? [1, "s"] : seconds >= 0.9995e-3 ? [1e3, "ms"] : [1e6, "µs"];
  return `${Number((seconds * scale).toPrecision(3))} ${unit}`;
}

function update() {
  const valid = controls.every((control) => control.value !== "" && control.checkValidity());
  document.getElementById("link-error").hidden = valid;
  if (!valid) return;
  const [bandwidth, latency] = controls.map((control) => control.valueAsNumber);
  const times = projections.map((each) => each.offset + replay(each, bandwidth * 1e9, latency * 1e-6) / each.steps);
  const table = document.getElementById("link");
  table.caption.textContent = `Modelled: a step over a PCIe link of ${bandwidth} GB/s and ${latency} µs`;
  const left = 220;
  const scale = 600 / Math.max(...times, ...projections.map((each) => each.shared));
  document.querySelectorAll(".projection").forEach((bar, k) => {
    const { shared } = projections[k];
    const change = 100 * (times[k] / shared - 1);
    const cells = table.tBodies[0].rows[k].cells;
    cells[3].textContent = timeText(times[k]);
    cells[4].textContent = `${change < 0 ? "" : "+"}${change.toFixed(1)}%`;
    bar.querySelector(".compute").setAttribute("width", Math.max(shared, 0) * scale);
    bar.querySelector(".modelled").setAttribute("x", left + shared * scale);
    bar.querySelector(".modelled").setAttribute("width", Math.max(times[k] - shared, 0) * scale);
    bar.querySelector(".total").setAttribute("x", left + Math.max(times[k], shared) * scale + 8);
    bar.querySelector(".total").textContent = `${timeText(times[k])}, modelled`;
  });
}

for (const control of controls) control.addEventListener("input", update);
update();
