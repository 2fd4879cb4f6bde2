// Makes a double click on a button act once. Its second click would interrupt the first one's
// script run, close the popover that it opened, or hit a control that has moved under the pointer.

const BUTTONS = "button, summary";
// Each click on these is a step, so users click them in quick succession.
const STEPPERS = '[data-testid="stNumberInput"], [data-testid="stPagination"], .modebar';
const DOUBLE_CLICK_MS = 500;

let isLastClickOnButton = false;
let acceptedClickTime = 0;

function isOnButton(event) {
  const [target] = event.composedPath();
  return target instanceof Element && !!target.closest(BUTTONS) && !target.closest(STEPPERS);
}

function cancelEvent(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// `detail` counts the clicks at one position within the system's double-click interval.
function handleClick(event) {
  // A longer series is deliberate, such as quick answers in a review.
  const isSeries = event.detail > 2 && event.timeStamp - acceptedClickTime >= DOUBLE_CLICK_MS;
  if (event.detail <= 1 || isSeries) {
    isLastClickOnButton = isOnButton(event);
    acceptedClickTime = event.timeStamp;
  } else if (isLastClickOnButton || isOnButton(event)) cancelEvent(event);
}

// Holding Enter down on a button clicks it repeatedly.
function handleKeyDown(event) {
  if (event.repeat && event.key === "Enter" && isOnButton(event)) cancelEvent(event);
}

// Streamlit evaluates this module again on later reruns, and the first instance has the state.
export default function ignoreRepeatedClicks() {
  if (globalThis.isIgnoringRepeatedClicks) return;
  globalThis.isIgnoringRepeatedClicks = true;
  addEventListener("click", handleClick, { capture: true });
  addEventListener("keydown", handleKeyDown, { capture: true });
}
