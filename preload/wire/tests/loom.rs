//! The ring under every interleaving and reordering. Run with `RUSTFLAGS="--cfg loom"`.
#![cfg(loom)]

use loom::sync::Arc;
use loom::thread;
use xpuprof_wire::clock::Ticks;
use xpuprof_wire::ring::{Frame, Reader, Ring, Writer};

/// Two frames of three words do not fit in four, so the second reuses words of the first.
#[test]
fn frames_arrive_whole_and_in_order_while_their_words_are_reused() {
    loom::model(|| {
        let ring = Arc::new(Ring::<4>::default());
        let shared = Arc::clone(&ring);
        let writer = thread::spawn(move || {
            let mut writer = Writer::default();
            for n in 1..=2 {
                while writer.write(&shared, Ticks(n), &[n * 100][..], b"").is_err() {
                    thread::yield_now();
                }
            }
        });
        let (mut reader, mut frame) = (Reader::default(), Frame::default());
        for n in 1..=2 {
            while reader.peek(&ring).is_none() {
                reader.refresh(&ring).unwrap();
                thread::yield_now();
            }
            reader.read(&ring, &mut frame).unwrap();
            assert_eq!((frame.stamp, &frame.fields[..]), (Ticks(n), &[n * 100][..]));
            reader.release(&ring);
        }
        writer.join().unwrap();
    });
}

#[test]
fn a_short_frame_is_seen_whole_or_not_at_all() {
    loom::model(|| {
        let (ring, mut writer) = (Arc::new(Ring::<8>::default()), Writer::default());
        let (mut reader, mut frame) = (Reader::default(), Frame::default());
        // The first frame tells the writer how much room it has.
        writer.write(&ring, Ticks(1), &[][..], b"").unwrap();
        let shared = Arc::clone(&ring);
        let writer = thread::spawn(move || assert!(writer.write_short::<4, 8>(&shared, Ticks(7), &[9][..])));
        reader.refresh(&ring).unwrap();
        reader.read(&ring, &mut frame).unwrap();
        if reader.peek(&ring).is_some() {
            reader.read(&ring, &mut frame).unwrap();
            assert_eq!(frame, Frame { stamp: Ticks(7), fields: vec![9], text: Vec::new() });
        }
        writer.join().unwrap();
    });
}

/// What the reader finds at any moment is what it would find if the writer had been killed then.
#[test]
fn a_frame_is_seen_whole_or_not_at_all() {
    loom::model(|| {
        let ring = Arc::new(Ring::<8>::default());
        let shared = Arc::clone(&ring);
        let writer =
            thread::spawn(move || Writer::default().write(&shared, Ticks(7), &[1][..], b"gemm").unwrap());
        let (mut reader, mut frame) = (Reader::default(), Frame::default());
        reader.refresh(&ring).unwrap();
        if reader.peek(&ring).is_some() {
            reader.read(&ring, &mut frame).unwrap();
            assert_eq!(frame, Frame { stamp: Ticks(7), fields: vec![1], text: b"gemm".to_vec() });
        }
        writer.join().unwrap();
    });
}
