// What other programs put before each line that they pass on.

/** `ts`, `kubectl logs --timestamps` and `echo $(date) …`. A zone or a PM belongs to a cell's own time. */
const TIME = String.raw`\[?(?:(?<dated>\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)|[A-Z][a-z]{2} [ \d]\d (?<daily>\d\d:\d\d:\d\d(?:\.\d+)?))\]?:? +(?![ ,;|\t]|[AP]M\b|[+-]\d|[A-Z]{3,4}\s*[,;|\t])`;
/** `srun --label` and `pdsh` name the task or the host. */
const LABEL = String.raw` *(?<label>[\w.-]{1,64}): `;
const PREFIX = new RegExp(`^(?:${LABEL})?(?:${TIME})?`);
const SAMPLE_LINES = 200;

export interface Prefixed {
  label?: string;
  time?: string;
  rest: string;
}

export function splitPrefix(line: string): Prefixed {
  const { 0: prefix, groups = {} } = PREFIX.exec(line) as RegExpExecArray;
  const { label, dated, daily } = groups;
  return { label, time: dated ?? daily, rest: line.slice(prefix.length) };
}

/** The parts that most lines begin with. */
export function usualPrefix(head: string): ('label' | 'time')[] {
  const lines = head.split('\n', SAMPLE_LINES).filter(Boolean).map(splitPrefix);
  return (['label', 'time'] as const).filter(
    (part) => lines.filter((line) => line[part]).length > lines.length / 2,
  );
}
