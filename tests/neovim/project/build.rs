fn main() {
    preflow_build::embed("src");
}
