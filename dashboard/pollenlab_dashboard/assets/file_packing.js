// Replaces many selected files by a few packs before Streamlit's uploader receives them, since it
// sends a request and redraws its list for each file. components/uploads.py has the pack format.

// Blobs refer to their parts, so packing reads no file.
function createPack(entries, suffix) {
  const index = JSON.stringify(entries.map(({ path, file }) => [path, file.size]));
  const name = `${entries.length} ${entries.length === 1 ? "file" : "files"}${suffix}`;
  return new File([`${index}\n`, ...entries.map(({ file }) => file)], name);
}

function packEntries(entries, { suffix, maxPackBytes }) {
  const batches = [];
  let byteCount = Infinity;
  for (const entry of entries) {
    if (byteCount + entry.file.size > maxPackBytes) {
      batches.push([]);
      byteCount = 0;
    }
    batches.at(-1).push(entry);
    byteCount += entry.file.size;
  }
  return batches.map((batch) => createPack(batch, suffix));
}

function setInputFiles(input, entries, settings) {
  const needsPacking =
    entries.length > settings.maxUnpackedCount || entries.some(({ path }) => path.includes("/"));
  const files = needsPacking ? packEntries(entries, settings) : entries.map(({ file }) => file);
  const transfer = new DataTransfer();
  files.forEach((file) => transfer.items.add(file));
  input.files = transfer.files;
}

async function listDroppedEntries(entry) {
  if (entry.isFile) {
    const file = await new Promise(entry.file.bind(entry));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = entry.createReader();
  const children = [];
  let batch;
  do {
    batch = await new Promise(reader.readEntries.bind(reader));
    children.push(...batch);
  } while (batch.length);
  return (await Promise.all(children.map(listDroppedEntries))).flat();
}

export default function startPacking({ parentElement, data: settings }) {
  const container = parentElement.closest(".stVerticalBlock");
  const getInput = () => container.querySelector("input[type=file]");

  function selectDirectory() {
    getInput().webkitdirectory = true;
    getInput().click();
  }

  function resetInput() {
    getInput().webkitdirectory = false;
  }

  function packSelection({ target: input }) {
    const entries = [...input.files].map((file) => ({
      path: file.webkitRelativePath || file.name,
      file,
    }));
    resetInput();
    setInputFiles(input, entries, settings);
  }

  async function packDrop(event) {
    const roots = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry());
    if (!roots.length || roots.includes(null)) return;
    event.preventDefault();
    event.stopPropagation();
    const { dataTransfer, target } = event;
    target.dispatchEvent(new DragEvent("dragleave", { bubbles: true, dataTransfer }));
    const entries = (await Promise.all(roots.map(listDroppedEntries))).flat();
    setInputFiles(getInput(), entries, settings);
    getInput().dispatchEvent(new Event("change", { bubbles: true }));
  }

  const abortController = new AbortController();
  const options = { capture: true, signal: abortController.signal };
  const button = parentElement.querySelector("button");
  button.addEventListener("click", selectDirectory, options);
  button.disabled = false;
  container.addEventListener("cancel", resetInput, options);
  container.addEventListener("change", packSelection, options);
  container.addEventListener("drop", packDrop, options);
  return () => abortController.abort();
}
