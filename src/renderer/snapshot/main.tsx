import '../styles/tokens.css';
import '../styles/base.css';
import './page.css';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { decodeSnapshot } from '../../core/snapshot/decode';
import { ELEMENT_IDS } from '../../core/snapshot/layout';
import { listenForTimeKeys } from '../keyboard/shortcuts';
import { SceneContext } from '../state/scene';
import { showRecording } from '../state/source';
import { timeline } from '../state/timeline';
import { ReportPage } from './ReportPage';
import { sourceOf } from './source';

const element = (name: keyof typeof ELEMENT_IDS) =>
  document.getElementById(ELEMENT_IDS[name]) as HTMLElement;

async function embeddedBytes(): Promise<Uint8Array> {
  const packed = Uint8Array.from(atob(element('data').textContent), (byte) => byte.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream('gzip'));
  return new Uint8Array(await new Response(unpacked).arrayBuffer());
}

function firstVerdict(): Promise<void> {
  return new Promise((resolve) => {
    const stop = timeline.subscribe(({ verdict, fault }) => {
      if (!verdict && !fault) return;
      stop();
      resolve();
    });
  });
}

/** The plain summary stays until there is something better, and for good if this fails. */
async function open(): Promise<void> {
  const snapshot = decodeSnapshot(await embeddedBytes());
  const judged = firstVerdict();
  showRecording(sourceOf(snapshot), snapshot.judged);
  await judged;
  const summary = element('summary');
  const root = createRoot(element('root'), {
    onUncaughtError(error) {
      document.body.prepend(summary);
      reportError(error);
    },
  });
  summary.remove();
  flushSync(() =>
    root.render(
      <SceneContext value={timeline}>
        <ReportPage snapshot={snapshot} />
      </SceneContext>,
    ),
  );
  listenForTimeKeys();
}

void open();
