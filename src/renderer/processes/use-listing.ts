import { useEffect, useState } from 'react';
import { unpackHistory } from '../../core/recording/packed';
import { Recording } from '../../core/recording/recording';
import type { RecordingId } from '../../shared/library';
import type { ProcessesAt } from '../../shared/processes';
import { reasonOf } from '../refusal';
import { coalesced } from '../state/coalesced';
import { useEngine } from '../state/engine';
import { useScene, useSceneStore, type Scene } from '../state/scene';
import { useReader, useShown, type Reader } from '../state/source';
import { holdOrder } from './table-state';

export interface Listing {
  /** Null while they are being read, or where there are none. */
  processes: ProcessesAt | null;
  /** Holds the sample of the same moment, for the job's totals. */
  recording: Recording;
  /** These are the machine's processes now, which can be acted on. */
  present: boolean;
  pending: boolean;
  fault?: string;
}

/** Listing every process is the sampler's dearest work, so it is done only while looked at. */
function useWatchedProcesses(): ProcessesAt | null {
  const live = useScene((scene) => scene.live);
  useEffect(() => {
    if (!live) return;
    void window.stallwatch.watchProcesses(true);
    return () => void window.stallwatch.watchProcesses(false);
  }, [live]);
  useEffect(
    () => () => {
      useEngine.setState({ processes: null });
      holdOrder(null);
    },
    [],
  );
  return useEngine((engine) => engine.processes);
}

/** The last moment on show at which there was a job. */
function momentOf({ recording, range, selection }: Scene): number {
  const period = selection ?? range;
  const row = recording.rowsIn(period).findLast(({ job }) => job);
  return Math.min(period.to, row?.end ?? Infinity);
}

async function listingAt(reader: Reader, time: number) {
  const processes = await reader.processesAt(time);
  const sample = processes && { from: processes.time - 1, to: processes.time };
  const outline = sample && (await reader.outline(sample, 1));
  return {
    processes,
    recording: new Recording(outline ? unpackHistory(outline.history) : undefined),
  };
}

type Recorded = Pick<Listing, 'processes' | 'recording' | 'fault'>;

function useRecordedProcesses(wanted: boolean): Recorded | null {
  const store = useSceneStore();
  const reader = useReader();
  const id = useShown();
  const [recorded, setRecorded] = useState<{ id: RecordingId; listing: Recorded } | null>(null);
  useEffect(() => {
    if (!wanted || !reader) return;
    let asked: number | undefined;
    let stopped = false;
    const read = coalesced(async () => {
      const time = momentOf(store.getState());
      if (stopped || time === asked) return;
      asked = time;
      const listing = await listingAt(reader, time).catch((error: unknown) => ({
        processes: null,
        recording: new Recording(),
        fault: reasonOf(error),
      }));
      if (!stopped) setRecorded({ id, listing });
    });
    read();
    const unsubscribe = store.subscribe(read);
    return () => {
      stopped = true;
      unsubscribe();
    };
  }, [store, reader, id, wanted]);
  return recorded?.id === id ? recorded.listing : null;
}

/** The processes of the time on show: all of them at present, and the job's in the past. */
export function useListing(): Listing {
  const watched = useWatchedProcesses();
  const recording = useScene((scene) => scene.recording);
  const present = useScene(({ live, subject }) => live || (subject === null && watched !== null));
  const recorded = useRecordedProcesses(!present);
  if (present) return { processes: watched, recording, present, pending: watched === null };
  return { processes: null, recording, ...recorded, present, pending: recorded === null };
}
