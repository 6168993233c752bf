//! Splitting an argument file or an environment variable into arguments. Neither follows a shell's rules.

use std::mem;

fn ends_line(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

/// The arguments in an `@file`.
///
/// `#` starts a comment. Quotes keep blanks, and end at the end of a line. Inside them `\` escapes a character, or
/// continues the argument after the blanks that start the next line.
pub fn of_file(text: &str) -> Vec<String> {
    let (mut words, mut characters) = (Vec::new(), text.chars().peekable());
    // A comment takes with it the unquoted text that it touches, as on `java`. So only `kept` is sure to stay.
    let (mut word, mut kept, mut started, mut quote) = (String::new(), 0, false, None);
    while let Some(character) = characters.next() {
        match (character, quote) {
            _ if ends_line(character) || character.is_ascii_whitespace() && quote.is_none() => {
                words.extend(started.then(|| mem::take(&mut word)));
                (kept, started, quote) = (0, false, None);
                continue;
            }
            ('#', None) => {
                word.truncate(kept);
                while characters.next_if(|&next| !ends_line(next)).is_some() {}
                started = false;
                continue;
            }
            ('"' | '\'', None) => quote = Some(character),
            (_, Some(open)) if character == open => (quote, kept) = (None, word.len()),
            ('\\', Some(_)) => {
                match characters.next() {
                    Some('\n' | '\r') => while characters.next_if(char::is_ascii_whitespace).is_some() {},
                    Some('n') => word.push('\n'),
                    Some('r') => word.push('\r'),
                    Some('t') => word.push('\t'),
                    Some('f') => word.push('\x0c'),
                    other => word.extend(other),
                };
            }
            _ => word.push(character),
        }
        started = true;
    }
    words.extend((started && !word.is_empty()).then_some(word));
    words
}

/// The arguments in a variable such as `JAVA_TOOL_OPTIONS`, where quotes keep blanks. `None` if one is not closed.
pub fn of_variable(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for character in text.chars() {
        match (character, quote) {
            (_, None) if character.is_ascii_whitespace() => words.extend(word.take()),
            ('"' | '\'', None) => (quote, _) = (Some(character), word.get_or_insert_default()),
            (_, Some(open)) if character == open => quote = None,
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_have_comments_quotes_and_continued_lines() {
        for (text, expected) in [
            ("-cp\r\n\"my lib\"/a.jar\r\n# note\r\nMain", &["-cp", "my lib/a.jar", "Main"][..]),
            ("\"a\\\r\n   b\" 'c\\t\"' d\\n", &["ab", "c\t\"", "d\\n"]),
            ("\"open\nnext \"\" \"#\" cut#off\n", &["open", "next", "", "#"]),
        ] {
            assert_eq!(of_file(text), expected, "{text:?}");
        }
    }

    #[test]
    fn variables_have_only_quotes() {
        assert_eq!(of_variable(" -Da='b c'\t\"\" \\n # ").unwrap(), ["-Da=b c", "", "\\n", "#"]);
        assert_eq!(of_variable("-Da='b"), None);
    }
}
