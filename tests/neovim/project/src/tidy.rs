preflow::flow! {
    program tidy { returns: tidied }

    inputs { text: String }

    task trim -> tidied: String { run: trim }
}

async fn trim(cx: &Context) -> std::io::Result<String> {
    Ok(cx.inputs().text.trim().to_owned())
}
