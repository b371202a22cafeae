// Taking a stored version back to the view that can edit it.

/** That `view`, the `request` that it takes, and the `label` of the button. */
export function reopening({ problem, tolerance }) {
  if (tolerance) return { view: "tolerance", request: tolerance, label: "Open as a tolerance" };
  if (problem.nodes) return { view: "network", request: problem, label: "Open as a network" };
  return { view: "problem", request: problem, label: "Open in the editor" };
}

export async function reopen(stored) {
  const { view, request } = reopening(stored);
  const { work } = await import(`../${view}/work.js`);
  work.replace(work.fromRequest(request));
  work.notes.at("name").set(stored.name);
  location.hash = view;
}
