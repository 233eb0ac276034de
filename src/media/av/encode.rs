//! Encodes frames, and writes their packets to one stream of a file.

use ffmpeg::format::context::Output;
use ffmpeg_next as ffmpeg;

/// The stream of a file that an encoder writes to.
#[derive(Clone, Copy)]
pub struct OutputStream {
    pub index: usize,
    /// The unit of the encoder's timestamps, in seconds.
    pub encoder_time_base: ffmpeg::Rational,
    /// If true, each packet's decoding time is replaced by its presentation time.
    pub replaces_decoding_times: bool,
}

impl OutputStream {
    /// Sends a frame to the encoder, and writes the packets that are ready. `None` flushes the encoder.
    pub fn encode(
        self,
        encoder: &mut ffmpeg::encoder::Encoder,
        frame: Option<&ffmpeg::Frame>,
        muxer: &mut Output,
    ) -> Result<(), ffmpeg::Error> {
        match frame {
            Some(frame) => encoder.send_frame(frame)?,
            None => encoder.send_eof()?,
        }
        // The muxer chooses its own time base when it writes the header.
        let muxer_time_base = muxer.stream(self.index).ok_or(ffmpeg::Error::StreamNotFound)?.time_base();
        loop {
            let mut packet = ffmpeg::Packet::empty();
            match encoder.receive_packet(&mut packet) {
                Err(ffmpeg::Error::Eof | ffmpeg::Error::Other { errno: ffmpeg::error::EAGAIN }) => return Ok(()),
                received => received?,
            }
            if self.replaces_decoding_times {
                packet.set_dts(packet.pts());
            }
            packet.set_stream(self.index);
            packet.set_duration(packet.duration().max(1));
            packet.rescale_ts(self.encoder_time_base, muxer_time_base);
            packet.write_interleaved(muxer)?;
        }
    }
}
