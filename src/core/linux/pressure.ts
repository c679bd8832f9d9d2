/** Seconds for which some task, or every task, has been stalled. */
export function parseStalledSeconds(
  text: string | null,
  line: 'some' | 'full' = 'some',
): number | null {
  const microseconds = new RegExp(`^${line} .*total=(\\d+)`, 'm').exec(text ?? '')?.[1];
  return microseconds ? Number(microseconds) / 1e6 : null;
}
