import {
  Braces,
  Camera,
  ChartGantt,
  ClipboardCopy,
  FileText,
  Globe,
  Save,
  Sheet,
} from 'lucide-react';
import { useState } from 'react';
import type { TimeRange } from '../../shared/frame';
import type { Excerpted, ExportFormat } from '../../shared/library';
import { Segmented } from '../controls/Segmented';
import { useFeed } from '../state/feed';
import { useNavigation } from '../state/navigation';
import { useScene, useSceneStore, type Scene } from '../state/scene';
import { useShown } from '../state/source';
import { lengthOf } from '../state/viewport';
import { ChoiceList, type Choice } from './ChoiceList';
import { ComparisonChoices } from './ComparisonChoices';
import styles from './ExportMenu.module.css';
import { announceCopy, exportFile } from './exporting';
import { exportSnapshot, reportFor } from './snapshot';

const SCOPES = { selection: 'Selection', visible: 'Visible range', everything: 'Everything' };
type Scope = keyof typeof SCOPES;

function rangeOf({ selection, range, extent }: Scene, scope: Scope): TimeRange {
  const { from, to } = { selection: selection ?? range, visible: range, everything: extent }[scope];
  return { from: Math.max(from, extent.from), to: Math.min(to, extent.to) };
}

/** This machine's extent reaches back into the stored history only once that has been read. */
async function survey(scope: Scope): Promise<void> {
  if (scope === 'everything') await useFeed.getState().recall();
}

function isBlank(scene: Scene, scope: Scope): boolean {
  const range = rangeOf(scene, scope);
  return lengthOf(range) <= 0 || scene.recording.rowsIn(range).length === 0;
}

function Period({ scope }: { scope: Scope }) {
  const words = useScene((scene) => {
    if (isBlank(scene, scope)) return 'Nothing was recorded in this time.';
    const range = rangeOf(scene, scope);
    const length = scene.clock.length(Math.round(lengthOf(range) / 100) * 100);
    return scene.live ? `The last ${length}` : `${scene.clock.range(range)} · ${length}`;
  });
  return <p className={styles.period}>{words}</p>;
}

interface Props {
  onChosen(): void;
  onSave(what: Excerpted): void;
}

function RangeChoices({ onChosen, onSave }: Props) {
  const store = useSceneStore();
  const id = useShown();
  const name = useScene(({ source }) => source?.name ?? 'This machine');
  const selected = useScene(({ selection }) => selection !== null);
  const [scope, setScope] = useState<Scope>(selected ? 'selection' : 'visible');
  const blank = useScene((scene) => isBlank(scene, scope));
  const scopes = (Object.keys(SCOPES) as Scope[]).filter((one) => selected || one !== 'selection');

  const file = (format: ExportFormat) => (what: Excerpted) => exportFile({ ...what, format });
  const picture = (what: Excerpted) => exportSnapshot(() => reportFor(store.getState(), what));
  const copy = (what: Excerpted) => announceCopy(window.stallwatch.copyRecording(what));
  const choices: Choice<(what: Excerpted) => unknown>[] = [
    [Globe, 'Web page', 'One HTML file to send, with verdict and charts', file('html')],
    [Camera, 'Picture and report', 'A PNG of the window, with its JSON', picture],
    [ClipboardCopy, 'Copy Markdown', 'To paste into an issue or a chat', copy],
    [FileText, 'Markdown file', '.md', file('md')],
    [Braces, 'JSON', '.json', file('json')],
    [Sheet, 'CSV', 'Every sample, for pandas', file('csv')],
    [ChartGantt, 'Chrome trace', 'For Perfetto', file('trace.json')],
    [Save, 'Save as recording…', 'Keeps it in Recordings', onSave],
  ];

  return (
    <>
      <div className={styles.scope}>
        <h2 title={name}>{name}</h2>
        <Segmented
          label="What to export"
          kind="radio"
          options={scopes.map((value) => ({ value, label: SCOPES[value] }))}
          value={scope}
          onChange={(chosen) => {
            setScope(chosen);
            void survey(chosen);
          }}
        />
        <Period scope={scope} />
      </div>
      <ChoiceList
        choices={choices}
        disabled={blank}
        onChoose={(run) => {
          onChosen();
          void survey(scope).then(() => run({ id, range: rangeOf(store.getState(), scope) }));
        }}
      />
    </>
  );
}

export function Choices(props: Props) {
  const comparing = useNavigation((navigation) => navigation.comparing);
  return comparing ? <ComparisonChoices {...props} /> : <RangeChoices {...props} />;
}
