package assertls.maven;

import assertls.probe.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.maven.model.Build;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.model.Resource;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** What a project tells the compiler and Surefire, noted before its build is pruned. */
final class Settings {
    private static final Pattern ARGUMENT = Pattern.compile("(?:\"[^\"]*\"|'[^']*'|\\S)+");
    private static final Pattern LATE_PROPERTY = Pattern.compile("@\\{([^}]*)}");

    private final MavenProject project;
    private final Build build;

    Settings(MavenProject project) {
        this.project = project;
        build = project.getBuild().clone();
    }

    String output(boolean test) {
        return test ? build.getTestOutputDirectory() : build.getOutputDirectory();
    }

    Json describe(boolean test, Dependencies dependencies) {
        Xpp3Dom compiler = configuration("maven-compiler-plugin", test ? "default-testCompile" : "default-compile");
        String release = first(test ? option(compiler, "testRelease") : null, option(compiler, "release"));
        String source = first(test ? option(compiler, "testSource") : null, option(compiler, "source"), "8");
        List<String> classpath = dependencies.classpath(test);
        Json set = new Json()
                .with("directory", project.getBasedir())
                .with("test", test)
                .with("sources", test ? project.getTestCompileSourceRoots() : project.getCompileSourceRoots())
                .with("resources", resources(test))
                .with("outputs", Collections.singleton(output(test)))
                .with("foreign", hasOtherLanguages() ? Collections.singleton(output(test)) : Collections.emptyList())
                .with("classpath", classpath)
                .with("runtime", classpath)
                .with("processors", processors(compiler, dependencies))
                .with("level", first(release, source))
                .with("release", release != null)
                .with("encoding", first(value(compiler, "encoding"), property("project.build.sourceEncoding"), "UTF-8"))
                .with("compiler_arguments", compilerArguments(compiler));
        return test ? withSurefire(set, classpath, dependencies) : set;
    }

    private Json withSurefire(Json set, List<String> classpath, Dependencies dependencies) {
        Xpp3Dom surefire = configuration("maven-surefire-plugin", "default-test");
        List<String> arguments = split(first(value(surefire, "argLine"), property("argLine"), ""));
        arguments.add("-Dbasedir=" + project.getBasedir());
        for (Xpp3Dom variable : children(surefire, "systemPropertyVariables")) {
            arguments.add("-D" + variable.getName() + "=" + first(variable.getValue(), ""));
        }
        for (Xpp3Dom variable : children(surefire, "systemProperties")) {
            String name = first(value(variable, "name"), variable.getName());
            arguments.add("-D" + name + "=" + first(value(variable, "value"), variable.getValue(), ""));
        }
        Json environment = new Json();
        children(surefire, "environmentVariables")
                .forEach(each -> environment.with(each.getName(), first(each.getValue(), "")));
        List<String> runtime = new ArrayList<>(classpath);
        children(surefire, "additionalClasspathElements").forEach(each -> runtime.add(absolute(each.getValue())));
        return set.with("jvm_arguments", arguments)
                .with("environment", environment)
                .with("working_directory", absolute(value(surefire, "workingDirectory")))
                .with("runtime", runtime)
                .with("extras", dependencies.missingParts())
                .with("problem", dependencies.problem);
    }

    /** First what Maven has filtered, then the plain folders, among them those that a plugin has added. */
    private List<String> resources(boolean test) {
        List<Resource> all = new ArrayList<>(test ? build.getTestResources() : build.getResources());
        all.addAll(test ? project.getTestResources() : project.getResources());
        Build pruned = project.getBuild();
        Stream<String> plain = all.stream()
                .filter(resource -> !Pruning.isRewritten(resource))
                .map(resource -> absolute(resource.getDirectory()))
                .filter(folder -> !folder.equals(absolute(null)));
        return Stream.concat(Stream.of(test ? pruned.getTestOutputDirectory() : pruned.getOutputDirectory()), plain)
                .distinct()
                .collect(Collectors.toList());
    }

    private List<String> processors(Xpp3Dom compiler, Dependencies dependencies) {
        if ("none".equals(option(compiler, "proc"))) {
            return Collections.emptyList();
        }
        List<String> jars = new ArrayList<>();
        for (Xpp3Dom path : children(compiler, "annotationProcessorPaths")) {
            jars.addAll(dependencies.tool(
                    value(path, "groupId"),
                    value(path, "artifactId"),
                    value(path, "classifier"),
                    value(path, "version")));
        }
        return jars.isEmpty() ? null : jars;
    }

    private List<String> compilerArguments(Xpp3Dom compiler) {
        List<String> arguments = split(first(value(compiler, "compilerArgument"), ""));
        children(compiler, "compilerArgs").forEach(each -> arguments.add(first(each.getValue(), "")));
        if ("true".equals(option(compiler, "parameters"))) {
            arguments.add("-parameters");
        }
        if ("true".equals(option(compiler, "enablePreview"))) {
            arguments.add("--enable-preview");
        }
        List<Xpp3Dom> named = children(compiler, "annotationProcessors");
        if (!named.isEmpty()) {
            arguments.add("-processor");
            arguments.add(named.stream().map(Xpp3Dom::getValue).collect(Collectors.joining(",")));
        }
        return arguments;
    }

    private boolean hasOtherLanguages() {
        return build.getPlugins().stream()
                .anyMatch(plugin -> plugin.getArtifactId().matches("(kotlin|scala|gmaven).*"));
    }

    private Xpp3Dom configuration(String artifact, String execution) {
        Plugin plugin = build.getPluginsAsMap().get("org.apache.maven.plugins:" + artifact);
        PluginExecution found =
                plugin == null ? null : plugin.getExecutionsAsMap().get(execution);
        Object configuration =
                found != null ? found.getConfiguration() : plugin != null ? plugin.getConfiguration() : null;
        return configuration instanceof Xpp3Dom ? (Xpp3Dom) configuration : new Xpp3Dom("configuration");
    }

    private List<String> split(String line) {
        StringBuffer expanded = new StringBuffer();
        Matcher late = LATE_PROPERTY.matcher(line);
        while (late.find()) {
            late.appendReplacement(expanded, Matcher.quoteReplacement(first(property(late.group(1)), "")));
        }
        List<String> arguments = new ArrayList<>();
        for (Matcher argument = ARGUMENT.matcher(late.appendTail(expanded)); argument.find(); ) {
            arguments.add(argument.group().replaceAll("\"([^\"]*)\"|'([^']*)'", "$1$2"));
        }
        return arguments;
    }

    private String absolute(String path) {
        return project.getBasedir()
                .toPath()
                .resolve(first(path, ""))
                .normalize()
                .toString();
    }

    /** A compiler setting that has not been interpolated is as good as none. */
    private String option(Xpp3Dom compiler, String name) {
        String value = first(value(compiler, name), property("maven.compiler." + name));
        return value == null || value.contains("${") ? null : value;
    }

    private String property(String name) {
        String value = project.getProperties().getProperty(name, "").trim();
        return value.isEmpty() ? null : value;
    }

    private static String value(Xpp3Dom parent, String name) {
        String value =
                parent.getChild(name) == null ? null : parent.getChild(name).getValue();
        return value == null || value.isEmpty() ? null : value;
    }

    private static List<Xpp3Dom> children(Xpp3Dom parent, String name) {
        return parent.getChild(name) == null
                ? Collections.emptyList()
                : Arrays.asList(parent.getChild(name).getChildren());
    }

    private static String first(String... choices) {
        return Stream.of(choices).filter(Objects::nonNull).findFirst().orElse(null);
    }
}
