import { fail, unlessSame } from './reading';
import type { SceneSource } from './source';
import { ROWS_ACROSS, surveyOf } from './survey';
import { restage, timeline } from './timeline';

const POLL_MS = 2000;
/** A file that has stopped growing is looked at this many times less often. */
const QUIET_FACTOR = 5;
const POLLS_UNTIL_QUIET = 8;

async function survey(source: SceneSource, signal: AbortSignal): Promise<void> {
  const { span } = source.contents;
  if (!span) throw new Error('This recording holds no samples yet.');
  const surveyed = surveyOf(await source.outline(span, ROWS_ACROSS));
  if (signal.aborted) return;
  const { machine } = timeline.getState();
  restage(
    {
      source,
      survey: { ...surveyed, machine: unlessSame(surveyed.machine, machine) },
      fault: null,
    },
    { rejudge: true },
  );
}

/** Surveys the source on show, and again whenever it has changed, until the signal ends. */
export async function followFile(signal: AbortSignal): Promise<void> {
  let surveyed: string | null = null;
  for (let polls = 0, unchanged = 0; !signal.aborted; polls++, unchanged++) {
    const { source } = timeline.getState();
    if (!source) return;
    try {
      const fresh = polls === 0 || document.hidden ? null : await source.refresh?.();
      const current = fresh ?? source;
      const contents = JSON.stringify(current.contents);
      if (contents !== surveyed) {
        await survey(current, signal);
        [surveyed, unchanged] = [contents, 0];
      }
    } catch (error) {
      if (!signal.aborted) fail(error);
      surveyed = null;
    }
    if (!source.refresh) return;
    const delayMs = POLL_MS * (unchanged < POLLS_UNTIL_QUIET ? 1 : QUIET_FACTOR);
    await new Promise((resolve) => setTimeout(resolve, delayMs));
  }
}
