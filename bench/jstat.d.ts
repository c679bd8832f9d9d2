declare module 'jstat' {
  const jStat: {
    /** The t interval for the mean of `sample`, centred on `mean`. */
    tci(mean: number, alpha: number, sample: number[]): [number, number];
  };
  export default jStat;
}
