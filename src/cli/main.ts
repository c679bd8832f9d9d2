import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { parseMonitorFlags, UsageError } from '../node/flags';
import type { RecordFlags } from './record';
import { plainText } from './terminal';

const MISUSE_EXIT_CODE = 2;

function withMonitorFlags(command: Command): Command {
  return command
    .option('--interval <time>', 'time between samples, from 100ms to 10s (default: 1s)')
    .option('--pid <pid>', 'watch this process and its children (default: the likely job)')
    .option('--no-job', 'watch the machine only')
    .option('--root <dir>', 'read DIR/proc and DIR/sys');
}

const program = new Command('stallwatch')
  .description(
    'Says what a training job is waiting for, and what to change.\nWithout a command, opens the app.',
  )
  .version(version)
  .enablePositionalOptions()
  .exitOverride()
  .configureOutput({ outputError: () => {} });

withMonitorFlags(program)
  .allowExcessArguments()
  .action(async () => {
    const [stray] = program.args;
    if (stray !== undefined)
      throw new UsageError(`There is no command ${JSON.stringify(stray)}. See stallwatch --help.`);
    const { openApp } = await import('./open-app');
    const args = process.argv.slice(2);
    parseMonitorFlags(args);
    process.exitCode = await openApp(args);
  });

withMonitorFlags(program.command('record'))
  .description('Record the machine and a job that is already running, then report on them')
  .option('--duration <time>', 'stop after this long (default: at Ctrl-C, or when --pid ends)')
  .option('--json <file>', 'write the report as JSON to a file, or to stdout with -')
  .action(async (flags: RecordFlags) => {
    const { record } = await import('./record');
    // Flags count on either side of the command's name.
    const before = program.opts<RecordFlags>();
    await record({ ...before, ...flags, job: before.job && flags.job });
  });

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError && error.exitCode === 0) return;
  const { message } = error as Error;
  const line =
    error instanceof CommanderError
      ? `${message.replace(/^error: /, '').replace(/\n/g, ' ')}. See stallwatch --help.`
      : message;
  process.stderr.write(`stallwatch: ${plainText(line)}\n`);
  process.exitCode = MISUSE_EXIT_CODE;
});
