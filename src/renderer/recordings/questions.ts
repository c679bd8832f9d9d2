import { create } from 'zustand';
import type { Listed, RecordingId } from '../../shared/library';

/** Logs that wait for the user to name their columns or interval. The first is on show. */
export const useQuestions = create<{ logs: Listed[] }>(() => ({ logs: [] }));

export function askAbout(log: Listed): void {
  useQuestions.setState(({ logs }) => ({
    logs: logs.some(({ id }) => id === log.id) ? logs : [...logs, log],
  }));
}

export function closeQuestion(id: RecordingId): void {
  useQuestions.setState(({ logs }) => ({ logs: logs.filter((log) => log.id !== id) }));
}
