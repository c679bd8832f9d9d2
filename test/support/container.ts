import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { locateGroups } from '../../src/core/linux/cgroup';
import { parseMountInfo } from '../../src/core/linux/mountinfo';

/** A real memory cgroup, named as Docker names a container's. */
export function createContainer(idStart = '') {
  const id = (idStart + randomBytes(32).toString('hex')).slice(0, 64);
  const [own] = locateGroups(
    fs.readFileSync('/proc/self/cgroup', 'utf8'),
    parseMountInfo(fs.readFileSync('/proc/self/mountinfo', 'utf8')),
    'memory',
  );
  const folder = join(own.directory, `docker-${id}.scope`);
  fs.mkdirSync(folder);
  const procs = join(folder, 'cgroup.procs');
  onTestFinished(async () => {
    for (let left = 'some'; left; await new Promise((done) => setTimeout(done, 20)))
      left = fs.readFileSync(procs, 'utf8');
    fs.rmdirSync(folder);
  });
  const enter = ['sh', '-c', 'echo $$ > "$0" && exec "$@"', procs];
  return {
    id,
    /** In a PID namespace of its own, whose maker stays outside as a runtime does. */
    run: (command: string[]): [string, string[]] => [
      'unshare',
      ['--pid', '--fork', '--kill-child', ...enter, ...command],
    ],
    exec: (command: string[]): [string, string[]] => ['sh', [...enter.slice(1), ...command]],
  };
}

/**
 * A folder to be the whole PATH, so that no real engine is ever asked. Its `docker` can inspect the
 * given containers.
 */
export function standInEngine(containers: { id: string; name: string; image: string }[]): string {
  const folder = fs.mkdtempSync(join(tmpdir(), 'stallwatch-engine-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const cases = containers.map(
    ({ id, name, image }) => `*" -- ${id}"|*" -- ${name}") echo ${id} /${name} ${image};;`,
  );
  const script = `#!/bin/sh\ncase "$*" in\n${cases.join('\n')}\n*) exit 1;;\nesac\n`;
  fs.writeFileSync(join(folder, 'docker'), script, { mode: 0o755 });
  return folder;
}
