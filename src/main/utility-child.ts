import { app, utilityProcess } from 'electron';
import { join } from 'node:path';
import type { LaunchChild } from '../node/child';

/** Launches a bundled script as an Electron utility process. */
export function utilityChild<Request, Reply>(
  script: string,
  serviceName: string,
): LaunchChild<Request, Reply> {
  return ({ onMessage, onExit }) => {
    const child = utilityProcess.fork(join(__dirname, script), [], { serviceName });
    child.on('message', onMessage);
    child.once('exit', () => onExit());
    // V8's fatal errors arrive here and would be thrown in this process; `exit` follows them.
    child.on('error', () => {});

    function kill(): void {
      if (child.pid === undefined) return void child.once('spawn', kill);
      try {
        process.kill(child.pid, 'SIGKILL');
      } catch {
        // It has just died, and `exit` is on its way.
      }
    }
    return {
      send: (request) => child.postMessage(request),
      kill,
      cpuSeconds: () =>
        app.getAppMetrics().find(({ pid }) => pid === child.pid)?.cpu.cumulativeCPUUsage,
    };
  };
}
