import type { History, Row } from '../../shared/history';
import { UNKNOWN_MACHINE, type Machine } from '../../shared/machine';

/** The last of these states of one machine, with the devices that only earlier ones had. */
export function mergeMachines(states: readonly Machine[]): Machine {
  const all = <Device>(list: (machine: Machine) => Device[], id: (device: Device) => string) => [
    ...new Map(states.flatMap(list).map((device) => [id(device), device])).values(),
  ];
  const idOf = ({ id }: { id: string }): string => id;
  return {
    ...(states.at(-1) ?? UNKNOWN_MACHINE),
    cores: all(({ cores }) => cores, String),
    interfaces: all(({ interfaces }) => interfaces, String),
    disks: all(({ disks }) => disks, idOf),
    mounts: all(({ mounts }) => mounts, idOf),
    gpus: all(({ gpus }) => gpus, idOf),
  };
}

/** Leaves out the metrics that no row knows, such as those of a device that came later. */
export function withoutUnknownColumns(history: History): History {
  const { columns, rows } = history;
  const kept = [...columns.keys()].filter((column) =>
    rows.some(({ mean }) => !Number.isNaN(mean[column] ?? NaN)),
  );
  if (kept.length === columns.length) return history;
  // Packed in place, since each row was decoded for this reading alone.
  const narrow = (plane: Float64Array): Float64Array => {
    kept.forEach((column, place) => (plane[place] = plane[column] as number));
    return plane.subarray(0, kept.length);
  };
  const narrowRow = ({ mean, folded, ...row }: Row): Row => ({
    ...row,
    mean: narrow(mean),
    ...(folded && {
      folded: { min: narrow(folded.min), max: narrow(folded.max), knownMs: narrow(folded.knownMs) },
    }),
  });
  return {
    ...history,
    columns: kept.flatMap((at) => columns[at] ?? []),
    rows: rows.map(narrowRow),
  };
}
