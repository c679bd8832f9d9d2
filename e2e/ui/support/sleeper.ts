import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';

/** A real, idle process with this name. With `stubborn` it ignores a request to end. */
export async function startSleeper(name: string, stubborn = false): Promise<ChildProcess> {
  const script = `
    process.title = process.env.TITLE;
    if (${stubborn}) process.on('SIGTERM', () => {});
    process.stdin.resume();
    console.log('ready');`;
  // It waits on its stdin, so it ends with the test runner whatever happens.
  const child = spawn(process.execPath, ['-e', script], { env: { ...process.env, TITLE: name } });
  await once(child.stdout, 'data');
  return child;
}
