import { throttleShares } from '../../gpu/throttle';
import { bare, figureIn, isMissing, numberOf, readsEitherWay } from '../text/numbers';
import type { StampReader } from '../time/stamps';
import { fieldOf, isFigure, isFlag, type FieldId, type FigureId, type Meaning } from './fields';
import type { Reading } from './gpu-series';
import type { Layout } from './layout';

/** Logs repeat the same few cells, so each is read once. */
const CELLS_REMEMBERED = 50_000;
/** Units in which nvidia-smi writes whole numbers, so that 1.234 has a mark of grouping. */
const WHOLE_UNITS = /^(?:mib|mb|kib|kb|b|bytes|mhz|mw|[km]b\/s)$/;
/** Beyond this, a mark of grouping in watts must be a decimal mark. */
const MOST_WATTS = 2000;
const THROTTLES = ['throttlePower', 'throttleThermal', 'throttleHardware'] as const;

/** The figure in the metric's own unit: NaN where it is missing, and null where it is unreadable. */
function cellReader(
  { field, unit: stated }: Meaning,
  cells: string[],
): (cell: string) => number | null {
  const { units = {}, most = Number.MAX_SAFE_INTEGER } = fieldOf(field);
  const [usual = ''] = Object.keys(units);
  const hasDecimals = (mark: string): boolean =>
    cells.some((cell) => {
      const digits = figureIn(cell)?.digits ?? '';
      return (
        !readsEitherWay(digits) &&
        /[.,](?=\d+$)/.exec(digits)?.[0] === mark &&
        !/[.,]\d{3}[.,]\d{3}$/.test(digits)
      );
    });
  const decimals = { '.': hasDecimals('.'), ',': hasDecimals(',') };

  function read(cell: string): number | null {
    if (isMissing(cell)) return NaN;
    const flag = isFlag(field) && /^(not )?active$/i.exec(bare(cell));
    if (flag) return flag[1] ? 0 : 100;
    const figure = figureIn(cell);
    if (!figure) return null;
    const unit = figure.unit || (stated && stated in units ? stated : usual);
    const grouped = numberOf(figure.digits, true);
    const thousands =
      !decimals[figure.digits.includes(',') ? ',' : '.'] &&
      (WHOLE_UNITS.test(unit) || (unit === 'w' && grouped <= MOST_WATTS));
    const size = Object.hasOwn(units, unit) ? (units[unit] as number) : NaN;
    const value = Number(((thousands ? grouped : numberOf(figure.digits)) * size).toPrecision(15));
    return value >= 0 && value <= most ? (isFlag(field) ? Math.min(100, value) : value) : null;
  }

  const seen = new Map<string, number | null>();
  return (cell) => {
    let value = seen.get(cell);
    if (value !== undefined) return value;
    if (seen.size >= CELLS_REMEMBERED) seen.clear();
    value = read(cell);
    seen.set(cell, value);
    return value;
  };
}

const textIn = (cell: string | undefined): string | undefined =>
  cell === undefined || isMissing(cell) ? undefined : bare(cell);

export interface RowReader {
  /** Null for a line that is no whole row. */
  read(row: string[]): Reading | null;
  /** Whether the file's last line, which has no line end, stops short. */
  isCut(row: string[], fileLength: number): boolean;
}

/** Output that goes to a file is written in blocks of this size, so a killed logger stops on one. */
const BLOCK_BYTES = 4096;

export function rowReader({ meanings, sample }: Layout, stamps: StampReader): RowReader {
  const width = meanings.length;
  const placeOf = (field: FieldId): number => meanings.findIndex((each) => each.field === field);
  const [time, date, host, index, uuid, name, driver, reasons] = (
    ['time', 'date', 'host', 'index', 'uuid', 'name', 'driver', 'reasons'] as const
  ).map(placeOf) as [number, number, number, number, number, number, number, number];
  const figures = meanings.flatMap((meaning, column) => {
    if (!isFigure(meaning.field)) return [];
    const cells = sample.rows.map((row) => row[column] as string);
    return {
      field: meaning.field,
      flag: isFlag(meaning.field),
      column,
      read: cellReader(meaning, cells),
    };
  });
  const hasTimes = sample.rows.some((row) => !isMissing(row[time] ?? row[date] ?? ''));
  const inMilliseconds = meanings[time]?.unit === 'ms';

  function timeIn(row: string[]): number {
    const [day, clock] = [row[date], row[time]];
    if (day === undefined || clock === undefined)
      return stamps.read(clock ?? day ?? '', inMilliseconds);
    return stamps.read(bare(clock).length > 15 ? clock : `${bare(day)} ${bare(clock)}`);
  }

  function read(row: string[]): Reading | null {
    if (row.length < width) return null;
    for (let column = width; column < row.length; column++) if (row[column]?.trim()) return null;
    const values: Partial<Record<FigureId, number>> = {};
    let anything = false;
    for (const { field, flag, column, read: readCell } of figures) {
      const cell = row[column] as string;
      const value = readCell(cell);
      if (value === null) return null;
      anything ||= cell.trim() !== '';
      if (!Number.isNaN(value)) values[field] = flag ? Math.max(value, values[field] ?? 0) : value;
    }
    const mask = reasons < 0 ? '' : bare(row[reasons] as string);
    if (/^0x[\da-f]+$/i.test(mask)) {
      const shares = throttleShares(BigInt(mask), values.busy ?? null);
      for (const field of THROTTLES) values[field] = shares[field] ?? undefined;
    } else if (!anything && (mask === '' || !isMissing(mask))) return null;

    const number = index < 0 ? undefined : numberOf(bare(row[index] as string));
    if (number !== undefined && !(Number.isInteger(number) && number >= 0)) return null;
    const standIn = hasTimes ? timeIn(row) : undefined;
    if (Number.isNaN(standIn)) return null;
    return {
      gpu: number,
      uuid: textIn(row[uuid]),
      host: textIn(row[host]),
      time: standIn,
      name: row[name],
      driver: row[driver],
      values,
    };
  }

  function isCut(row: string[], fileLength: number): boolean {
    const [last = '', usual = ''] = [row[width - 1], sample.rows[0]?.[width - 1]];
    const [unit, usualUnit] = [figureIn(last)?.unit, figureIn(usual)?.unit];
    if (usualUnit) return unit !== usualUnit && !(last.trim() && isMissing(last));
    return fileLength % BLOCK_BYTES === 0 || (last.trim() === '' && usual.trim() !== '');
  }
  return { read, isCut };
}
