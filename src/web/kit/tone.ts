/** The meanings that have a colour. Set as data-tone; styles.css holds the colours. */
export type Tone = 'neutral' | 'good' | 'agent' | 'person' | 'attention' | 'danger';
