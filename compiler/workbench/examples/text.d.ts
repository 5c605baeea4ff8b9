// The bundler gives these files as their text.
declare module "*.c" {
  const text: string;
  export default text;
}
declare module "*.s" {
  const text: string;
  export default text;
}
declare module "*.ll" {
  const text: string;
  export default text;
}
declare module "*.toml" {
  const text: string;
  export default text;
}
