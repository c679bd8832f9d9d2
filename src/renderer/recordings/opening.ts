import type { Listed } from '../../shared/library';
import { attempt, dismissResults, notify, succeeded } from '../notices/notify';
import { useNavigation } from '../state/navigation';
import { librarySource, showRecording } from '../state/source';
import { refreshListing } from './listing';
import { answers } from './log-answers';
import { askAbout } from './questions';
import { readingWords } from './reading-words';
import { reveal } from './table-state';

const MOST_REASONS = 4;

/** Counts the user's requests to open something. Only the latest may take the window. */
let requests = 0;

function explain(unreadable: Listed[]): void {
  const reasons = unreadable.flatMap(({ contents }) => (contents.ok ? [] : contents.reason));
  const more = reasons.length - MOST_REASONS;
  const what = unreadable.length > 1 ? `${unreadable.length} files` : unreadable[0]?.fileName;
  notify({
    state: 'failed',
    title: `Could not open ${what}`,
    detail: [...reasons.slice(0, MOST_REASONS), ...(more > 0 ? [`And ${more} more.`] : [])].join(
      '\n',
    ),
  });
}

/** Shows it, asks what it needs, or says why it cannot be read. */
export function openOne(listed: Listed): void {
  const { contents, question, fileName } = listed;
  if (question) return askAbout(listed);
  if (!contents.ok) return explain([listed]);
  requests++;
  dismissResults();
  showRecording(librarySource(listed));
  if (contents.value.times !== 'order' || answers.has(listed.id)) return;
  notify({
    state: 'done',
    title: `${fileName} has no times`,
    detail: 'Give the time between its samples to see durations.',
    action: { label: 'Give the interval…', run: () => askAbout(listed) },
  });
}

/** One file is shown. Several are selected in the list, ready to be compared. */
function present(usable: Listed[]): void {
  if (usable.length < 2) return usable.forEach(openOne);
  reveal(usable.map(({ id }) => id));
  useNavigation.setState({ view: 'recordings' });
  usable.filter(({ question }) => question).forEach(askAbout);
}

function offer(usable: Listed[]): void {
  const [first, second] = usable;
  if (!first) return;
  notify({
    state: 'done',
    title: second ? `${usable.length} files have been read` : `${first.fileName} has been read`,
    action: { label: 'Open', run: () => present(usable) },
  });
}

export async function receive(files: Listed[], take = present): Promise<void> {
  const usable = files.filter(({ contents, question }) => contents.ok || question);
  const unreadable = files.filter((file) => !usable.includes(file));
  take(usable);
  if (unreadable.length > 0) explain(unreadable);
  // Removing a saved one would delete it.
  for (const { id } of unreadable.filter(({ place }) => place === 'outside'))
    await window.stallwatch.removeRecording(id);
  if (useNavigation.getState().view === 'recordings') await refreshListing();
}

async function receiveFrom(working: string, request: Promise<Listed[]>): Promise<void> {
  const number = ++requests;
  const listed = await attempt({ working, failed: 'Nothing was opened' }, request.then(succeeded));
  if (listed.ok) await receive(listed.value, number === requests ? present : offer);
}

export function openDropped(files: File[]): Promise<void> {
  const names = files.map(({ name }) => name);
  return receiveFrom(readingWords(names), window.stallwatch.addDropped(files));
}

export function openPicked(): Promise<void> {
  return receiveFrom('Opening…', window.stallwatch.pickRecordings());
}
