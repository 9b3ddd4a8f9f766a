/** The desktop's few colours. Flat areas and a gradient by rows cost next to nothing to send to a viewer. */
export const COLOURS = {
  sky: '#22344d',
  horizon: '#4f7690',
  panel: '#161e2b',
  raised: '#2c394d',
  title: '#1f2937',
  quietTitle: '#3a475a',
  text: '#eef2f7',
  quietText: '#a9b5c6',
  accent: '#5b9cf5',
  warning: '#d9534f',
};
