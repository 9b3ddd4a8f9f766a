export { examineSandbox } from '../providers/sandbox/doctor.ts';
