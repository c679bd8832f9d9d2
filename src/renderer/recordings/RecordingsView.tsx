export function RecordingsView() {
  return null;
}
