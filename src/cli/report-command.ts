import { reportOn } from '../core/report';
import { withoutPrivateLabels } from '../node/export/private-text';
import { UsageError } from '../node/flags';
import { openInput, type InputFlags } from './input';
import { prepareJsonOutput } from './json-output';
import { renderReport } from './report-text';

export interface ReportFlags extends InputFlags {
  json?: string;
}

export async function report(files: string[], flags: ReportFlags): Promise<void> {
  const [path = '', ...others] = files;
  if (others.length > 0)
    throw new UsageError(`report reads one file, and got ${files.length}. Run it once for each.`);
  const writeJson = flags.json === undefined ? null : prepareJsonOutput(flags.json, path);

  const { archive, range } = await openInput(path, flags, 'last run');
  const built = reportOn(archive, range);
  const terminal = flags.json === '-' ? process.stderr : process.stdout;
  terminal.write(renderReport(built, terminal));
  writeJson?.(withoutPrivateLabels(built));
}
