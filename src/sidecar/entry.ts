// Loading the sidecar as a bundle lets it use V8's cached code.
void import('./main.ts');
