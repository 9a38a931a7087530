//! A container gives back its blocks, and tells an early end from damage.

use proptest::prelude::*;
use xpuprof_report::formats::container::{Content, Error, Kind, Reader, Writer};

const CONTENT: Content = Content { tag: *b"TEST", version: 2 };
const DATA: Kind = Kind(*b"DATA");

/// The file, and where each block ends.
fn write(content: Content, blocks: &[(Kind, &[u8])]) -> (Vec<u8>, Vec<usize>) {
    let mut writer = Writer::new(Vec::new(), content).unwrap();
    let mut end_of = |&(kind, payload)| writer.block(kind, payload).map(|()| writer.get_mut().len()).unwrap();
    let ends = blocks.iter().map(&mut end_of).collect();
    (writer.into_inner(), ends)
}

fn read(file: &[u8]) -> (Vec<Vec<u8>>, Result<(), Error>) {
    let mut blocks = Vec::new();
    let outcome = Reader::new(file, CONTENT).and_then(|mut reader| {
        while let Some((_, payload)) = reader.next(&[DATA])? {
            blocks.push(payload.to_vec());
        }
        Ok(())
    });
    (blocks, outcome)
}

proptest! {
    #![proptest_config(crate::seeded(8))]
    #[test]
    fn any_prefix_gives_its_whole_blocks_and_any_flipped_bit_is_found(
        payloads in prop::collection::vec(prop::collection::vec(0..4u8, 0..200), 1..4),
    ) {
        let (file, ends) = write(CONTENT, &payloads.iter().map(|bytes| (DATA, &bytes[..])).collect::<Vec<_>>());
        for at in 0..=file.len() {
            let before = &payloads[..ends.partition_point(|&end| end <= at)];
            let (blocks, outcome) = read(&file[..at]);
            prop_assert_eq!(blocks, before);
            prop_assert!(matches!(outcome, Ok(()) | Err(Error::CutOff(_))));
            if at < file.len() {
                let mut damaged = file.clone();
                damaged[at] ^= 1 << (at % 8);
                let (blocks, outcome) = read(&damaged);
                prop_assert_eq!(blocks, before);
                prop_assert!(matches!(outcome, Err(Error::Damaged { .. } | Error::NotOurs)), "{:?}", outcome);
            }
        }
    }
}

#[test]
fn what_a_later_release_writes_is_passed_over_or_refused_by_name() {
    let outcome = |content, kind: &[u8; 4]| {
        let (blocks, outcome) = read(&write(content, &[(Kind(*kind), b"new"), (DATA, b"old")]).0);
        outcome.map_or_else(|error| error.to_string(), |()| String::from_utf8(blocks.concat()).unwrap())
    };
    assert_eq!(outcome(Content { version: 1, ..CONTENT }, b"hint"), "old");
    assert!(outcome(CONTENT, b"MUST").starts_with("has a block `MUST` at byte 20"));
    assert!(outcome(Content { version: 3, ..CONTENT }, b"hint").starts_with("has format 3"));
    assert!(outcome(Content { tag: *b"ELSE", ..CONTENT }, b"hint").contains("holds `ELSE`, not `TEST`"));
}
