/** A file that a process has open for reading, or mapped. */
export interface OpenFile {
  path: string;
  /** Of its descriptor; null for a mapping. */
  position: number | null;
}

const ACCESS_MODE = 0o3;
const O_PATH = 0o10000000;

/** From `/proc/PID/fdinfo/N`. Null unless the descriptor is for reading only. */
export function parseReadPosition(fdinfo: string | null): number | null {
  const [, position, flags] = /^pos:\s+(\d+)\nflags:\s+([0-7]+)/.exec(fdinfo ?? '') ?? [];
  return flags && (parseInt(flags, 8) & (ACCESS_MODE | O_PATH)) === 0 ? Number(position) : null;
}

/** From `/proc/PID/maps`: the files that it neither runs nor writes. */
export function parseReadMappings(maps: string | null): OpenFile[] {
  const paths = new Set<string>();
  const others = new Set<string>();
  for (const [, access = '', path = ''] of (maps ?? '').matchAll(
    /^\S+ (\S{4}) \S+ \S+ \d+ +(\/.*)$/gm,
  )) {
    (access.includes('x') || access.endsWith('w-s') ? others : paths).add(path);
  }
  return [...paths].filter((path) => !others.has(path)).map((path) => ({ path, position: null }));
}
