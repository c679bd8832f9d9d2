/** A whole non-negative number, or null for anything else, such as "max" or a cut-off line. */
export function toCount(text: string | null | undefined): number | null {
  return text != null && /^\s*\d+\s*$/.test(text) ? Number(text) : null;
}

export function words(line: string): string[] {
  return line.trim().split(/\s+/);
}

/** The number after `key` at the start of a line, as in meminfo, vmstat and cgroup files. */
export function keyedCount(text: string | null, key: string): number | null {
  if (text === null) return null;
  for (let at = text.indexOf(key); at >= 0; at = text.indexOf(key, at + 1)) {
    if (at > 0 && text[at - 1] !== '\n') continue;
    const afterKey = at + key.length;
    const digits = /^[:\s]\s*(\d+)/.exec(text.slice(afterKey, afterKey + 48))?.[1];
    if (digits) return Number(digits);
  }
  return null;
}

export function keyedKibibytes(text: string | null, key: string): number | null {
  const count = keyedCount(text, key);
  return count === null ? null : count * 1024;
}

/** Undoes the kernel's octal escapes for spaces and backslashes in mount paths. */
export function unescapePath(path: string): string {
  return path.replace(/\\([0-7]{3})/g, (_, octal: string) =>
    String.fromCharCode(parseInt(octal, 8)),
  );
}

const MAX_CPUS = 65_536;

/** "0-2,8" as the labels of cores 0, 1, 2 and 8. */
export function parseCpuList(text: string | null | undefined): string[] {
  return [...(text ?? '').matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) => {
    const length = Math.min(MAX_CPUS, Number(last) - Number(first) + 1);
    return Array.from({ length }, (_, offset) => String(Number(first) + offset));
  });
}

/** USER_HZ: fixed at 100 on x86, Arm and POWER, whatever rate the kernel ticks at. */
export const TICKS_PER_SECOND = 100;
