import { z } from 'zod';

// zod probes for eval when a schema is made, which the page's content security policy reports as a violation.
z.config({ jitless: true });
