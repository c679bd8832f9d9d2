import { Camera, ClipboardCopy } from 'lucide-react';
import type { Comparison } from '../../shared/comparison';
import { ALL_TIME } from '../../shared/frame';
import type { Listed } from '../../shared/library';
import { comparisonMarkdown } from '../compare/markdown';
import { useSides } from '../compare/sides';
import { succeeded } from '../notices/notify';
import { accepted } from '../refusal';
import { ChoiceList, type Choice } from './ChoiceList';
import { announceCopy } from './exporting';
import styles from './ExportMenu.module.css';
import { exportSnapshot } from './snapshot';

async function copy(comparison: Comparison) {
  const api = window.stallwatch;
  return succeeded(await api.copyText(comparisonMarkdown(comparison, await api.currentUser())));
}

function picture(): Promise<void> {
  const { id } = useSides.getState().sides?.after.at(-1) as Listed;
  return exportSnapshot(() =>
    window.stallwatch.reportOnRecording({ id, range: ALL_TIME }).then(accepted),
  );
}

const CHOICES: Choice<(comparison: Comparison) => Promise<void>>[] = [
  [ClipboardCopy, 'Copy Markdown', 'To paste into a pull request', (it) => announceCopy(copy(it))],
  [Camera, 'Picture and report', 'A PNG, with the JSON report of After', picture],
];

export function ComparisonChoices({ onChosen }: { onChosen(): void }) {
  const comparison = useSides((state) => state.comparison);
  return (
    <>
      <div className={styles.scope}>
        <h2>This comparison</h2>
        <p className={styles.period}>{comparison?.headline ?? 'There is no result to export.'}</p>
      </div>
      <ChoiceList
        choices={CHOICES}
        disabled={!comparison}
        onChoose={(run) => {
          onChosen();
          if (comparison) void run(comparison);
        }}
      />
    </>
  );
}
