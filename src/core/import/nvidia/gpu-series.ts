import type { Gpu } from '../../../shared/machine';
import { Column } from '../column';
import { checkSize } from '../column-table';
import { ImportError, UNNAMED_GPU } from '../imported';
import { LIMITS } from '../limits';
import { bare, isMissing } from '../text/numbers';
import type { FigureId } from './fields';

const LONGEST_NAME = 100;
/** The pause between two calls takes more than this of a GPU's interval. */
const PAUSE_SHARE = 0.6;
const LONGEST_CALL_MS = 1500;

/** One row of a log: one GPU at one moment, in the metrics' own units. */
export interface Reading {
  /** Its index, which the GPUs of two machines may share. */
  gpu?: number;
  /** Or its bus. */
  uuid?: string;
  host?: string;
  /** From a `StampReader`. */
  time?: number;
  name?: string;
  driver?: string;
  values: Partial<Record<FigureId, number>>;
}

export interface Series {
  gpu: Gpu;
  host: string;
  uuid?: string;
  /** 1 in each round that it has a row in. */
  present: Column;
  figures: Map<FigureId, Column>;
  lastRound: number;
  lastTime: number;
}

function textOf(cell = ''): string | null {
  // A copy, since a slice would keep its whole block of the file alive.
  return isMissing(cell) ? null : [...bare(cell).slice(0, LONGEST_NAME)].join('');
}

/** Gathers rows into rounds, in which each GPU has at most one. */
export class GpuSeries {
  readonly series: Series[] = [];
  /** Of each round's first row. */
  times: number[] = [];
  rows = 0;
  /** By host and index. */
  private readonly latest = new Map<number | string, Series>();
  private width = 0;
  private lastTime = NaN;

  get rounds(): number {
    return this.times.length;
  }

  add(reading: Reading): void {
    const { time = NaN, values } = reading;
    const series = this.seriesOf(reading);
    // After a GPU has missed a call, or the log began in the middle of one, only the pause tells.
    const pauseMs = Math.abs(time - series.lastTime) * PAUSE_SHARE || LONGEST_CALL_MS;
    const isLater = Math.abs(time - this.lastTime) > pauseMs;
    if (this.rounds === 0 || series.lastRound === this.rounds - 1 || isLater) {
      this.times.push(time);
      checkSize(this.rounds, this.width);
    }
    const round = this.rounds - 1;
    series.lastRound = round;
    series.present.set(round, 1);
    for (const field in values) {
      let column = series.figures.get(field as FigureId);
      if (!column) {
        series.figures.set(field as FigureId, (column = new Column()));
        this.width++;
      }
      column.set(round, values[field as FigureId] ?? NaN);
    }
    this.lastTime = series.lastTime = time;
    this.rows++;
  }

  /** Makes one round of each group of rounds, in this order. `firsts` says where each group begins. */
  regroup(order: number[], firsts: number[]): void {
    for (const series of this.series) {
      const sources = Int32Array.from(firsts, (first, group) => {
        const members = order.slice(first, firsts[group + 1]);
        return members.find((round) => series.present.get(round) === 1) ?? -1;
      });
      const moved = (column: Column): Column =>
        Column.from(sources.length, (at) =>
          (sources[at] as number) < 0 ? NaN : column.get(sources[at] as number),
        );
      series.present = moved(series.present);
      series.figures.forEach((column, field) => series.figures.set(field, moved(column)));
    }
    this.times = firsts.map((first) => this.times[order[first] as number] as number);
  }

  /** An index without a UUID, as in the row of a GPU that has failed, is the GPU that last had it. */
  private seriesOf(reading: Reading): Series {
    const { gpu = '', uuid, host } = reading;
    const place = host === undefined ? gpu : `${host} ${gpu}`;
    const latest = this.latest.get(place);
    if (latest && (uuid === undefined || uuid === (latest.uuid ??= uuid))) return latest;
    const isIt = (each: Series): boolean =>
      uuid !== undefined && each.uuid === uuid && each.host === (host ?? '');
    const series = this.series.find(isIt) ?? this.begin(reading);
    this.latest.set(place, series);
    return series;
  }

  private begin({ gpu: index, uuid, host = '', name, driver }: Reading): Series {
    if (this.series.length >= LIMITS.gpus)
      throw new ImportError(
        `has more than ${LIMITS.gpus} GPUs, which is the limit. If the column that numbers them is something else, skip it with --columns.`,
      );
    const id = String(index ?? this.series.length);
    const gpu = { id, name: textOf(name) ?? UNNAMED_GPU, driver: textOf(driver) };
    const unread = { present: new Column(), figures: new Map(), lastRound: -1, lastTime: NaN };
    const series = { gpu, host, uuid, ...unread };
    this.series.push(series);
    return series;
  }
}
