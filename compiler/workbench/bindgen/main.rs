//! `bindgen MODULE FOLDER` writes the module and its JavaScript glue into the folder.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    let [module, folder] = &arguments[..] else {
        return Err("usage: bindgen MODULE FOLDER".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name("engines").web(true)?.typescript(true);
    Ok(bindgen.omit_default_module_path(true).generate(folder)?)
}
