// The few OpenGL objects that the viewer uses, as values that clean up after themselves.
#pragma once

#include <epoxy/gl.h>

#include <cstdint>
#include <glm/glm.hpp>
#include <span>
#include <string_view>
#include <vector>

#include "sim/core/embedded.hpp"

namespace talus {

// The files of shaders/, embedded at build time.
std::span<const EmbeddedFile> shader_files();

// What has been asked of OpenGL for the scene, leaving the panels aside.
struct DrawCounters {
    std::uint64_t uploads = 0;
    std::uint64_t particle_draws = 0;
    std::uint64_t pictures = 0;
};

DrawCounters& draw_counters();

class GlObject {
public:
    GlObject() = default;
    GlObject(const GlObject&) = delete;
    GlObject& operator=(const GlObject&) = delete;

protected:
    ~GlObject() = default;
};

// While it lasts, what is drawn is mixed in by its alpha, and hides nothing.
class Blending : GlObject {
public:
    Blending();
    ~Blending();
};

// Records that a vertex shader fetches by number.
class RecordBuffer : GlObject {
public:
    explicit RecordBuffer(GLenum format);
    ~RecordBuffer();

    template <class T>
    void upload(const std::vector<T>& records) {
        upload(records.data(), records.size(), sizeof(T));
    }

    GLuint texture() const { return texture_; }
    GLsizei count() const { return count_; }

private:
    void upload(const void* data, std::size_t count, std::size_t record_bytes);

    GLenum format_;
    GLuint buffer_ = 0;
    GLuint texture_ = 0;
    GLsizei count_ = 0;
};

class Program : GlObject {
public:
    // By their file names in shaders/.
    Program(std::string_view vertex, std::string_view fragment);
    ~Program();

    // Before the rest.
    void use();
    void set(const char* name, float value) const;
    void set(const char* name, const glm::vec2& value) const;
    void set(const char* name, const glm::vec4& value) const;
    void set(const char* name, const glm::mat4& value) const;
    void bind(const char* name, GLenum target, GLuint texture);
    void bind(const char* name, const RecordBuffer& records) { bind(name, GL_TEXTURE_BUFFER, records.texture()); }

private:
    GLuint program_;
    GLuint no_attributes_ = 0;
    GLint next_unit_ = 0;
};

}  // namespace talus
