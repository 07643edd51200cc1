//! Each file and heading that the manual links to exists, so a link cannot outlive a move.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

fn pages_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { pages_in(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

fn links_in(text: &str) -> Vec<String> {
    let links = Parser::new_ext(text, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.into_string())
        }
        Event::Html(html) => Some(html.split_once("src=\"")?.1.split_once('"')?.0.to_owned()),
        _ => None,
    });
    links.filter(|link| !link.contains("://")).collect()
}

/// The anchor of each heading, as GitHub makes it.
fn anchors_in(text: &str) -> Vec<String> {
    let (mut anchors, mut since_heading) = (Vec::new(), String::new());
    for event in Parser::new(text) {
        match event {
            Event::Start(Tag::Heading { .. }) => since_heading.clear(),
            Event::Text(text) | Event::Code(text) => since_heading += &text,
            Event::End(TagEnd::Heading(_)) => {
                let mut anchor = since_heading.to_lowercase().replace(' ', "-");
                anchor.retain(|it| it.is_alphanumeric() || it == '-' || it == '_');
                anchors.push(anchor);
            }
            _ => {}
        }
    }
    anchors
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let has_anchor = |text: String| anchors_in(&text).iter().any(|it| it == anchor);
    target.exists() && (anchor.is_empty() || fs::read_to_string(target).is_ok_and(has_anchor))
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut pages = pages_in(&root.join("docs"));
    pages.extend(["README.md", "CONTRIBUTING.md", "examples/README.md"].map(|it| root.join(it)));
    let mut links = Vec::new();
    for page in &pages {
        let text = fs::read_to_string(page).unwrap();
        links.extend(links_in(&text).into_iter().map(|link| (page, link)));
    }
    assert!(!links.is_empty());
    links.retain(|(page, link)| !resolves(page, link));
    assert_eq!(links, []);
}
