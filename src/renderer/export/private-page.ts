import { Scrubber } from '../../core/privacy/scrub';

/** While the page has this, whatever is marked `data-private` is hidden. */
const EXPORTING = 'data-exporting';

function textNodes(): Text[] {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  return nodes;
}

async function scrubberForPage(): Promise<Scrubber> {
  const user = await window.stallwatch.currentUser();
  const cells = document.querySelectorAll('[data-column="user"][data-private]');
  const accounts = Array.from(cells, (cell) => cell.textContent ?? '');
  return new Scrubber(
    user,
    accounts,
    textNodes().map(({ data }) => data),
  );
}

/**
 * Runs `work` with the page as an export may show it. Host names, job names and advice can hold a
 * name or a home path anywhere, so all text is scrubbed in place, and again as React changes it.
 */
export async function whilePrivate<Value>(work: () => Promise<Value>): Promise<Value> {
  const scrubber = await scrubberForPage();
  const replaced = new Map<Text, { original: string; scrubbed: string }>();
  const observer = new MutationObserver(scrub);

  function scrub(): void {
    for (const node of textNodes()) {
      const original = node.data;
      const inHeading = node.parentElement?.closest('h1');
      const scrubbed = inHeading ? scrubber.hostname(original) : scrubber.text(original);
      if (scrubbed === original) continue;
      replaced.set(node, { original, scrubbed });
      node.data = scrubbed;
    }
    observer.takeRecords();
  }

  scrub();
  observer.observe(document.body, { subtree: true, childList: true, characterData: true });
  document.documentElement.toggleAttribute(EXPORTING, true);
  try {
    return await work();
  } finally {
    observer.disconnect();
    for (const [node, { original, scrubbed }] of replaced)
      if (node.data === scrubbed) node.data = original;
    document.documentElement.removeAttribute(EXPORTING);
  }
}
