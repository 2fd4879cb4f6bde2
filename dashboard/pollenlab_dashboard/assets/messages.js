// Positions the queued messages beside the control that the user activated last. The server does
// not know that control's position, and the control may be gone when its result arrives.

const MESSAGES = '[class*="st-key-messages-"]:has([data-testid="stAlert"])';
const ERRORS = '[data-testid="stAlertContentError"]';
const GAP_PIXELS = 8;
const HEADER_PIXELS = 64;

// The last activated element and its box, which outlasts the element.
let lastControl = null;
const anchorsByKey = new Map();
let isUpdateScheduled = false;
const revealedErrors = new WeakSet();
const dismissalRules = new CSSStyleSheet();

const clamp = (value, minimum, maximum) => Math.max(minimum, Math.min(value, maximum));

function listMessages() {
  return [...document.querySelectorAll(MESSAGES)].filter((element) => element.checkVisibility());
}

function containsPointer(element, { clientX, clientY }) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return left <= clientX && clientX <= right && top <= clientY && clientY <= bottom;
}

// React reuses an element for later messages, so they are identified by their key.
function getKeyClass(element) {
  return [...element.classList].find((name) => name.startsWith("st-key-messages-"));
}

function dismissMessages(element) {
  dismissalRules.insertRule(`.${getKeyClass(element)} { display: none }`);
}

function getAnchor(element) {
  const key = getKeyClass(element);
  if (!anchorsByKey.has(key)) anchorsByKey.set(key, { ...lastControl });
  return anchorsByKey.get(key);
}

function positionMessages(element) {
  const anchor = getAnchor(element);
  if (anchor.element?.checkVisibility()) anchor.box = anchor.element.getBoundingClientRect();
  const { width, height } = element.getBoundingClientRect();
  const box = anchor.box ?? new DOMRect((innerWidth - width) / 2, HEADER_PIXELS);
  const maximumTop = innerHeight - height - GAP_PIXELS;
  const below = box.bottom + GAP_PIXELS;
  const top = below <= maximumTop ? below : box.top - height - GAP_PIXELS;
  element.style.top = `${clamp(top, HEADER_PIXELS, maximumTop)}px`;
  element.style.left = `${clamp(box.left, GAP_PIXELS, innerWidth - width - 2 * GAP_PIXELS)}px`;
}

// An error that is drawn in place may lie just outside the viewport.
function revealNewErrors() {
  for (const error of document.querySelectorAll(ERRORS)) {
    if (lastControl && !revealedErrors.has(error) && !error.closest(MESSAGES)) {
      error.scrollIntoView({ block: "nearest" });
    }
    revealedErrors.add(error);
  }
}

function updateMessages() {
  isUpdateScheduled = false;
  revealNewErrors();
  const elements = listMessages();
  // A fragment's messages replace the page's, which its rerun cannot remove.
  elements.slice(0, -1).forEach(dismissMessages);
  elements.slice(-1).forEach(positionMessages);
}

function scheduleUpdate() {
  if (!isUpdateScheduled) {
    isUpdateScheduled = true;
    requestAnimationFrame(updateMessages);
  }
}

function recordControl(event) {
  const [target] = event.composedPath();
  if (target instanceof Element && target !== document.body && !target.closest(MESSAGES)) {
    const element = target.closest("button, label, a") ?? target;
    lastControl = { element, box: element.getBoundingClientRect() };
  }
}

// A confirmation ends with the next action. An error stays while the user corrects its cause.
function handleMouseDown(event) {
  if (event.detail > 1) return; // The second click of a double click is no new action.
  for (const element of listMessages()) {
    const isObsolete = !element.querySelector(ERRORS);
    if (isObsolete || containsPointer(element, event)) dismissMessages(element);
  }
}

function handlePointerMove(event) {
  for (const element of listMessages()) {
    element.toggleAttribute("data-hovered", containsPointer(element, event));
  }
}

function handleKeyDown(event) {
  if (event.key === "Escape") listMessages().forEach(dismissMessages);
  if (event.key === "Enter") recordControl(event);
}

// Streamlit evaluates this module again on later reruns, and the first instance has the state.
export default function startPositioning() {
  if (globalThis.isPositioningMessages) return;
  globalThis.isPositioningMessages = true;
  const options = { capture: true, passive: true };
  addEventListener("click", recordControl, options);
  addEventListener("keydown", handleKeyDown, options);
  addEventListener("mousedown", handleMouseDown, options);
  addEventListener("pointermove", handlePointerMove, options);
  addEventListener("scroll", scheduleUpdate, options);
  addEventListener("resize", scheduleUpdate, options);
  new MutationObserver(scheduleUpdate).observe(document.body, { childList: true, subtree: true });
  document.adoptedStyleSheets.push(dismissalRules);
  scheduleUpdate();
}
