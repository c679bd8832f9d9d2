import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';

const ENGINES = ['docker', 'podman'];
const OPTIONS = { encoding: 'utf8', timeout: 5000, killSignal: 'SIGKILL' } as const;
const INSPECT = ['container', 'inspect', '--format', '{{.Id}} {{.Name}} {{.Config.Image}}', '--'];

export interface Container {
  id: string;
  name: string;
  image: string;
}

function parseInspection(text: string | null): Container | null {
  const [, id, name = '', image = ''] = /^([0-9a-f]{64}) \/?(\S*) (\S*)$/m.exec(text ?? '') ?? [];
  return id ? { id, name, image } : null;
}

/** Null where no engine is installed, answers this user, or knows the name. */
export function findContainerByName(name: string): Container | null {
  for (const engine of ENGINES) {
    const container = parseInspection(spawnSync(engine, [...INSPECT, name], OPTIONS).stdout);
    if (container) return container;
  }
  return null;
}

export function inspectContainer(engine: string, id: string): Promise<Container | null> {
  return promisify(execFile)(engine, [...INSPECT, id], OPTIONS).then(
    ({ stdout }) => parseInspection(stdout),
    () => null,
  );
}
