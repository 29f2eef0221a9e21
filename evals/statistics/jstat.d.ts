/** The part of jStat that is used here. It comes with no types. */
declare module 'jstat' {
  const jStat: {
    normal: Record<'pdf' | 'cdf' | 'inv', (at: number, mean: number, deviation: number) => number>
    studentt: { inv(p: number, freedom: number): number }
    /** The regularised incomplete beta function. */
    ibeta(x: number, a: number, b: number): number
  }
  export default jStat
}
