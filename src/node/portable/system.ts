import os from 'node:os';
import type { Collector } from '../source';

function systemName(): string {
  if (process.platform === 'win32') return os.version();
  const kernel = `${os.type()} ${os.release()}`;
  return process.platform === 'darwin' ? `macOS (${kernel})` : kernel;
}

/** Not systeminformation's `osInfo`, which resolves the host's name and so may use the network. */
export function systemCollector(): Collector {
  const inventory = {
    hostname: os.hostname(),
    system: systemName(),
    cpuModel: os.cpus()[0]?.model.trim() || null,
  };
  return { id: 'system', collect: ({ machine }) => void Object.assign(machine, inventory) };
}
