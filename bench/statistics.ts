import jStat from 'jstat';

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: number[]): number {
  return sum(values) / values.length;
}

export function median(values: number[]): number {
  const middle = (values.length - 1) / 2;
  return mean(values.toSorted((a, b) => a - b).slice(Math.floor(middle), Math.ceil(middle) + 1));
}

/** By least squares. */
export function slope(points: { x: number; y: number }[]): number {
  const centre = mean(points.map(({ x }) => x));
  return (
    sum(points.map(({ x, y }) => (x - centre) * y)) / sum(points.map(({ x }) => (x - centre) ** 2))
  );
}

/** The mean of independent values, and its 95% confidence interval by Student's t. */
export function meanWithInterval(values: number[]): { mean: number; low: number; high: number } {
  const [low, high] = jStat.tci(mean(values), 0.05, values);
  return { mean: mean(values), low, high };
}
