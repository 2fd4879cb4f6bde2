// Limits the browser's history to one entry for each user action, so that Back returns to the view
// before it. Streamlit adds one for a link's query, one for its page, and one for each widget that
// then writes to the URL.

export default function mergeHistoryEntries() {
  if (globalThis.isMergingHistoryEntries) return;
  globalThis.isMergingHistoryEntries = true;
  const pushState = history.pushState.bind(history);
  let canAddEntry = false;

  for (const type of ["click", "pointerdown", "keydown"]) {
    addEventListener(type, () => (canAddEntry = true), { capture: true, passive: true });
  }
  addEventListener("popstate", () => (canAddEntry = false));
  history.pushState = (...args) => {
    if (canAddEntry) pushState(...args);
    else history.replaceState(...args);
    canAddEntry = false;
  };
}
