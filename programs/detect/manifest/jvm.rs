//! Gradle's scripts, in Groovy and in Kotlin, its version catalog, and Maven's pom.xml.

use roxmltree::Node;

use super::syntax::{self, entries};
use super::tokens::Token::{Symbol, Text, Word};
use super::tokens::{Comments, argument, lines, tails, tokens};
use super::{Folder, Framework, Manifest, Parsed, Role};

pub(super) fn gradle_build(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    for line in lines(&tokens(source, Comments::Slashes)) {
        let dev = matches!(line, [Word(configuration), ..]
            if configuration.to_lowercase().contains("test") || *configuration == "classpath");
        for tail in tails(line) {
            match tail {
                [Word("group"), _, Text(group), Symbol(','), Word("name"), _, Text(name), ..] => {
                    manifest.add(format!("{group}:{name}"), dev);
                }
                [Text(text), ..] if text.starts_with("com.android.") => {
                    manifest.framework = Framework::Android;
                }
                [Text(text), ..] => {
                    if let Some(module) = module_of(text) {
                        manifest.add(module, dev);
                    }
                }
                [Word("android"), Symbol('{'), ..] => manifest.framework = Framework::Android,
                _ => {}
            }
        }
    }
    Ok(())
}

pub(super) fn gradle_settings(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    manifest.role = Role::Workspace;
    manifest.name = tails(&tokens(source, Comments::Slashes)).find_map(|tail| match tail {
        [Word("rootProject"), Symbol('.'), Word("name"), Symbol('='), value @ ..] => {
            argument(value).map(String::from)
        }
        _ => None,
    });
    Ok(())
}

pub(super) fn version_catalog(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    let toml = syntax::toml(source)?;
    manifest.role = Role::Tooling;
    for (_, library) in entries(&toml["libraries"]) {
        if let Some(module) = library.as_str().or(library["module"].as_str()).and_then(module_of) {
            manifest.add(module, false);
        } else if let (Some(group), Some(name)) =
            (library["group"].as_str(), library["name"].as_str())
        {
            manifest.add(format!("{group}:{name}"), false);
        }
    }
    let mut plugins =
        entries(&toml["plugins"]).filter_map(|(_, p)| p.as_str().or(p["id"].as_str()));
    if plugins.any(|id| id.starts_with("com.android.")) {
        manifest.framework = Framework::Android;
    }
    Ok(())
}

pub(super) fn pom(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    let document = syntax::xml(source)?;
    let project = document.root_element();
    manifest.name = field(project, "artifactId").map(String::from);
    manifest.description = field(project, "description").map(String::from);
    for dependency in child(project, "dependencies").iter().flat_map(Node::children) {
        if let (Some(group), Some(artifact)) =
            (field(dependency, "groupId"), field(dependency, "artifactId"))
        {
            manifest.add(format!("{group}:{artifact}"), field(dependency, "scope") == Some("test"));
        }
    }
    if child(project, "modules").is_some() {
        manifest.role = Role::Workspace;
    }
    Ok(())
}

/// The `group:artifact` of coordinates such as `group:artifact:1.0`.
fn module_of(coordinates: &str) -> Option<&str> {
    let is_name = |part: &&str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_'))
    };
    let mut parts = coordinates.split(':');
    let (group, artifact) = (parts.next().filter(is_name)?, parts.next().filter(is_name)?);
    Some(&coordinates[..group.len() + 1 + artifact.len()])
}

fn child<'a, 'text>(node: Node<'a, 'text>, name: &str) -> Option<Node<'a, 'text>> {
    node.children().find(|child| child.tag_name().name() == name)
}

fn field<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    child(node, name)?.text().map(str::trim)
}
