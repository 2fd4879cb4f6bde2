// The keyboard handling of the review that Streamlit's button shortcuts lack.

const TAXON_INPUT = '[class*="st-key-answer-taxon-"] input';

function handleKey(event) {
  if (event.target.matches("input, textarea")) return;
  if (event.repeat && event.key.length === 1) {
    event.stopImmediatePropagation(); // A key that is held down must answer only one grain.
  } else if (event.key.toLowerCase() === "t" && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    document.querySelector(TAXON_INPUT)?.focus();
  }
}

export default function () {
  window.addEventListener("keydown", handleKey, { capture: true });
  return () => window.removeEventListener("keydown", handleKey, { capture: true });
}
