import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createCgroup } from '../../test/support/cgroup';
import type { Surroundings } from '../scenario';
import { pinned } from './processes';
import { tool, type Workshop } from './workshop';

/** Small, so that serving it takes next to no CPU from the job. */
const RESPONSE = Buffer.alloc(12_288, 'stallwatch');

/** The limits, neighbours and server around one job. */
export async function openSurroundings(workshop: Workshop, cores: number) {
  const cgroups: ReturnType<typeof createCgroup>[] = [];
  const neighbours: { child: ChildProcess; ended: Promise<unknown> }[] = [];
  let delayMs = 0;
  const server = createServer((_, response) => {
    if (delayMs) setTimeout(() => response.end(RESPONSE), delayMs);
    else response.end(RESPONSE);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function startNeighbour([program, ...args]: string[]): number {
    // In a session of its own, since the scheduler may share cores out by session.
    const child = spawn(program!, args, { stdio: 'ignore', detached: true });
    neighbours.push({ child, ended: once(child, 'exit') });
    return child.pid!;
  }

  return {
    server: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    startNeighbour,
    /** Returns the cgroup that the job has to enter. */
    impose({ quotaCores, memoryMB, disk, ...others }: Surroundings) {
      const cgroup = createCgroup({
        cores: quotaCores,
        memoryBytes: memoryMB && memoryMB * 1e6,
        disk: disk && { path: workshop.data, ...disk },
      });
      cgroups.push(cgroup);
      delayMs = others.serverDelayMs ?? delayMs;
      for (const share of others.cpuNeighbours ?? []) {
        startNeighbour(pinned(cores, tool('neighbour', 'cpu', `${share}`)));
      }
      if (others.diskNeighbour) {
        const reader = tool('neighbour', 'disk', join(workshop.data, 'array/images.bin'));
        startNeighbour(cgroup.wrap(reader).flat());
      }
      return cgroup;
    },
    async close() {
      for (const { child } of neighbours) child.kill('SIGKILL');
      await Promise.all(neighbours.map(({ ended }) => ended));
      server.close().closeAllConnections();
      for (const cgroup of cgroups) await cgroup.remove();
    },
  };
}
