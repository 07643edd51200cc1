//! Swift packages, Xcode projects, XcodeGen's project.yml and Podfiles.

use super::syntax::{self, entries, text};
use super::tokens::Token::{Symbol, Text, Word};
use super::tokens::{Comments, argument, lines, tails, tokens, tokens_without_lines};
use super::{Folder, Framework, Manifest, Parsed};

pub(super) fn swift_package(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    for tail in tails(&tokens_without_lines(source, Comments::Slashes)) {
        match *tail {
            [Word("Package"), Symbol('('), Word("name"), Symbol(':'), Text(name), ..] => {
                manifest.name = Some(name.to_owned());
            }
            [Word("url"), Symbol(':'), Text(url), ..] => manifest.add(package_at(url), false),
            _ => {}
        }
    }
    Ok(())
}

/// The file is an old-style property list, whose comments and strings are those of C.
pub(super) fn xcode_project(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    for tail in tails(&tokens_without_lines(source, Comments::Slashes)) {
        if let [Word("repositoryURL"), Symbol('='), Text(url), ..] = tail {
            manifest.add(package_at(url), false);
        }
    }
    Ok(())
}

pub(super) fn xcodegen(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    let yaml = syntax::yaml(source)?;
    // Other tools call their file project.yml too.
    if yaml["targets"].is_object() {
        manifest.framework = Framework::Swift;
        manifest.name = text(&yaml["name"]);
        for (name, package) in entries(&yaml["packages"]) {
            let url = package["url"].as_str().or(package["github"].as_str());
            manifest.add(url.map_or(name, package_at), false);
        }
    }
    Ok(())
}

pub(super) fn podfile(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    for line in lines(&tokens(source, Comments::Hash)) {
        if let [Word("pod"), arguments @ ..] = line
            && let Some(name) = argument(arguments)
        {
            manifest.add(name, false);
        }
    }
    Ok(())
}

/// SwiftPM names a package after the last part of its URL.
fn package_at(url: &str) -> &str {
    let url = url.trim_end_matches('/').trim_end_matches(".git");
    url.rsplit('/').next().unwrap_or(url)
}
