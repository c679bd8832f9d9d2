import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { judgedRange } from '../../core/archive/judged-range';
import { packHistory } from '../../core/recording/packed';
import type { TimeRange } from '../../shared/frame';
import type { ExportFormat, Outline } from '../../shared/library';
import type { MetricId } from '../../shared/metrics';
import { addMark, checkNotWritten, deleteRecordingFile, removeMark, setTitle } from '../store/edit';
import { openRecordingFile } from '../store/reader';
import * as describing from './describe';
import { openAddress } from './open-address';
import type { Address, FileAddress } from './protocol';

function openSide(addresses: FileAddress[]) {
  return Promise.all(
    addresses.map(async (address) => ({
      file: basename(address.path),
      archive: await openAddress(address),
    })),
  );
}

/** What a worker does. Any of it may block. What charts do not need is loaded late. */
export const TASKS = {
  ...describing,
  addMark,
  removeMark,
  setTitle,
  checkNotWritten,
  deleteRecordingFile,

  measureHistory(path: string): { span: TimeRange | null; bytes: number } {
    const bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    return { bytes, span: bytes > 0 ? openRecordingFile(path).contents().span : null };
  },

  async outline(
    address: Address,
    range: TimeRange,
    maxRows: number,
    metrics?: MetricId[],
  ): Promise<Outline> {
    const { recording, machine, health } = (await openAddress(address)).outline(
      range,
      maxRows,
      metrics,
    );
    return { history: packHistory(recording.toHistory()), machine, health };
  },

  async processesAt(address: Address, time: number) {
    return (await openAddress(address)).processesAt(time);
  },

  async report(address: Address, range: TimeRange) {
    const { reportOn } = await import('../../core/report');
    const archive = await openAddress(address);
    return reportOn(archive, judgedRange(archive.contents(), range));
  },

  async markdown(address: Address, range: TimeRange) {
    const { markdownOf } = await import('../export/private-text');
    return markdownOf(await openAddress(address), range);
  },

  async export(address: Address, range: TimeRange, format: ExportFormat, folder: string) {
    const { exportInto } = await import('./write-files');
    return exportInto(folder, await openAddress(address), range, format);
  },

  async save(address: Address, range: TimeRange, title: string, folder: string) {
    const { saveInto } = await import('./write-files');
    return saveInto(folder, await openAddress(address), range, title);
  },

  async compare(before: FileAddress[], after: FileAddress[]) {
    const { compareArchives } = await import('../../core/compare/compare');
    return compareArchives({ before: await openSide(before), after: await openSide(after) });
  },
};
