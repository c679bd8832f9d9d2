import { MEASURE_LOOKS } from '../../core/compare/wording';
import type { ComparedRun, Comparison } from '../../shared/comparison';
import { UNKNOWN_FIGURE } from '../../shared/format';
import type { Listed } from '../../shared/library';
import { nameOf } from '../recordings/describe';
import { librarySource, showRecording } from '../state/source';
import panels from './Comparison.module.css';
import styles from './Runs.module.css';
import { SideKey } from './SideKey';
import { SIDE_IDS, type Chosen } from './sides';
import { measuresIn } from './summary';

function RunName({ listed, run: { run, range, file } }: { listed: Listed; run: ComparedRun }) {
  return (
    <button
      type="button"
      title={`Open this run of ${file}`}
      disabled={!range}
      onClick={() => range && showRecording(librarySource(listed), range)}
    >
      {nameOf(listed)}, run {run}
    </button>
  );
}

export function Runs({ comparison, sides }: { comparison: Comparison; sides: Chosen }) {
  const measures = measuresIn(comparison);
  return (
    <section className={panels.panel} aria-label="Runs">
      <h2 className={panels.heading}>Runs</h2>
      <table className={styles.table}>
        <thead>
          <tr>
            <th scope="col">Side</th>
            <th scope="col">Run</th>
            {measures.map((measure) => (
              <th key={measure} scope="col">
                {MEASURE_LOOKS[measure].label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {SIDE_IDS.flatMap((side) =>
            comparison[side].runs.map((run, index) => (
              <tr key={`${side} ${index}`} data-excluded={run.excluded !== null}>
                <td>
                  <SideKey side={side} />
                </td>
                <th scope="row">
                  <RunName listed={sides[side][run.fileIndex] as Listed} run={run} />
                  {run.excluded && <em>Left out: {run.excluded}</em>}
                </th>
                {measures.map((measure) => {
                  const value = run.figures[measure];
                  return (
                    <td key={measure}>
                      {value === null ? UNKNOWN_FIGURE : MEASURE_LOOKS[measure].format(value)}
                    </td>
                  );
                })}
              </tr>
            )),
          )}
        </tbody>
      </table>
    </section>
  );
}
